package fleet

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/boomgate/boomgate/cloud/internal/access"
	"github.com/boomgate/boomgate/cloud/internal/cluster"
	"github.com/boomgate/boomgate/cloud/internal/ledger"
	"github.com/boomgate/boomgate/cloud/internal/revision"
	"github.com/boomgate/boomgate/sync/link"
	"github.com/boomgate/boomgate/sync/wire"
)

const (
	// mqttAuthor stands for whoever published a file, since MQTT does not tell a subscriber.
	mqttAuthor = "mqtt"
	// setBacklog has room for a retained file of every lot of a large fleet.
	setBacklog = 1024
	// keepSetFor is well over the time that a leader can be gone before another takes its place.
	keepSetFor = 30 * time.Second
)

// Desk is where lot files are changed.
func (f *Fleet) Desk() revision.Desk { return revision.Desk{Ledger: f.Ledger, Send: f.sendLotFile} }

func (f *Fleet) sendLotFile(lot string) {
	f.publishLotFile(lot)
	f.cluster.Tell(cluster.LotFileSet, lot)
}

func (f *Fleet) publishLotFile(lot string) {
	for _, s := range f.sessionsOf(lot) {
		s.sendConfig.Ring()
	}
	f.Changed(lot).Ring()
}

// setResult is the message on a lot's result topic.
type setResult struct {
	Lot string `json:"lot"`
	// SHA256 is that of the file, by which a publisher knows the answer to its own.
	SHA256 string `json:"sha256"`
	OK     bool   `json:"ok"`
	// Version is the one in force, where the file was accepted.
	Version int64                `json:"version,omitempty"`
	Error   string               `json:"error,omitempty"`
	Faults  []revision.FileFault `json:"faults,omitempty"`
	*revision.FileChange
}

// offerSet runs on the link's goroutine. An empty message is how a retained one is withdrawn.
func (f *Fleet) offerSet(lot string, text []byte) {
	if len(text) == 0 {
		return
	}
	p := revision.Proposal{Lot: lot, Author: mqttAuthor, Text: text}
	select {
	case f.sets <- p:
	default:
		f.answerSet(p, setResult{Error: "too many files are waiting; send this one again"})
	}
}

// passedSet is a file that was left to the leader.
type passedSet struct {
	revision.Proposal
	at time.Time
}

// takeSets has a follower keep each file for a while, since the leader may be dead and not yet missed.
func (f *Fleet) takeSets(ctx context.Context) {
	moved, stop := f.cluster.Changed.Listen()
	defer stop()
	var passed []passedSet
	for {
		var fresh *revision.Proposal
		select {
		case p := <-f.sets:
			fresh = &p
		case <-moved:
		case <-ctx.Done():
			return
		}
		passed = slices.DeleteFunc(passed, func(p passedSet) bool { return time.Since(p.at) > keepSetFor })
		if f.cluster.Leads() {
			f.takeOverSets(ctx, passed)
			passed = nil
		}
		switch {
		case fresh == nil:
		case !f.cluster.Follows():
			f.answerSet(*fresh, f.set(ctx, *fresh))
		case len(passed) < setBacklog:
			passed = append(passed, passedSet{*fresh, time.Now()})
		}
	}
}

// takeOverSets answers only a file that it puts in force. The last leader may have answered any other.
func (f *Fleet) takeOverSets(ctx context.Context, passed []passedSet) {
	for _, p := range passed {
		if result := f.set(ctx, p.Proposal); result.OK && result.Changed {
			f.answerSet(p.Proposal, result)
		}
	}
}

func (f *Fleet) set(ctx context.Context, p revision.Proposal) setResult {
	publisher := access.Actor{Name: p.Author, Scope: access.Scope{AllLots: !f.ScopedUsers}}
	result, err := f.Desk().Set(access.With(ctx, publisher), p)
	if faults := revision.Faults(err); len(faults) > 0 {
		return setResult{Error: err.Error(), Faults: faults}
	} else if err != nil {
		if !errors.Is(err, context.Canceled) {
			f.Log.Error("cannot store a lot file", "lot", p.Lot, "error", err)
		}
		return setResult{Error: "the ledger cannot be used just now; it is safe to send the file again"}
	}
	if result.Changed {
		f.auditSet(ctx, p, result)
	}
	return setResult{OK: true, Version: result.File.Version, FileChange: &result.FileChange}
}

// auditSet leaves out refusals and repeats, which a retained file would add at each reconnection.
func (f *Fleet) auditSet(ctx context.Context, p revision.Proposal, result revision.Result) {
	entry := ledger.AuditEntry{Actor: p.Author, Action: "put-lot-config", Lot: p.Lot, Subject: fmt.Sprintf("version %d", result.File.Version)}
	if err := f.Ledger.Audit(context.WithoutCancel(ctx), entry); err != nil {
		f.Log.Error("cannot add a lot file to the audit trail", "lot", p.Lot, "error", err)
	}
}

func (f *Fleet) answerSet(p revision.Proposal, result setResult) {
	sum := sha256.Sum256(p.Text)
	result.Lot, result.SHA256 = p.Lot, hex.EncodeToString(sum[:])
	payload, _ := json.Marshal(result) // Its only times are those of sample stays, which are near the present.
	if len(payload) > wire.MaxMessageSize {
		// A broker would drop the cloud's connection for it.
		result.Faults, result.FileChange, result.Error = nil, nil, fmt.Sprintf("%.2000s", result.Error)
		payload, _ = json.Marshal(result)
	}
	f.Link.Send(link.Message{Topic: wire.ConfigResult.Topic(p.Lot), Payload: payload})
}

// publishConfig sends the lot file, if it is later than the version that the gate has.
func (s *session) publishConfig(ctx context.Context, has int64) error {
	lot, err := s.Ledger.Lot(ctx, s.gate.Lot)
	if err == nil && lot.Version > has {
		s.Link.Send(link.Message{Topic: wire.Config.Topic(s.gate.ID), Payload: lot.Text, Retain: true})
	}
	return err
}
