package rig

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"slices"
	"time"

	"github.com/boomgate/boomgate/agent"
	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/internal/configfile"
	"github.com/boomgate/boomgate/internal/wake"
	"github.com/boomgate/boomgate/sync/link"
	"github.com/boomgate/boomgate/sync/wire"
)

// plantAtOnce keeps a message well under the limit.
const plantAtOnce = 500

// Records returns the history's facts, in order.
func (h *History) Records() []wire.Record { return h.records }

// Plant puts the history in the store of a gate that is not running, as facts that its cloud has yet to hear of.
// The production agent stores them, sent as urgent ones, which move no position.
func (h *History) Plant(ctx context.Context, gateFile string) error {
	settings, err := configfile.Load(gateFile, config.ParseGate)
	if err = errors.Join(err, h.err); err != nil {
		return err
	}
	pipe := planter{session: make(chan link.Session, 1), stored: wake.NewBell()}
	_, stop, err := Embed(func(ctx context.Context, ready func(net.Addr)) error {
		return agent.Run(ctx, agent.Options{Gate: settings, Link: pipe, Logger: slog.New(slog.DiscardHandler), Ready: ready})
	})
	if err != nil {
		return err
	}
	session := <-pipe.session
	for records := range slices.Chunk(h.records, plantAtOnce) {
		payload, _ := wire.Message{Urgent: &wire.Urgent{Serial: 1, Records: records}}.Encode() // The records were encoded here.
		session.Receive(link.Message{Topic: wire.Down.Topic(settings.ID), Payload: payload})
		select {
		case <-pipe.stored:
		case <-time.After(time.Minute):
			return errors.Join(errors.New("the gate did not store its history"), stop())
		case <-ctx.Done():
			return errors.Join(ctx.Err(), stop())
		}
	}
	return stop()
}

// planter is a link that confirms nothing.
type planter struct {
	session chan link.Session
	stored  wake.Bell
}

func (p planter) Run(ctx context.Context, session link.Session) {
	p.session <- session
	<-ctx.Done()
}

func (p planter) Send(m link.Message) {
	if decoded, _ := wire.Decode(m.Payload); decoded.Stored != nil {
		p.stored.Ring()
	}
}
