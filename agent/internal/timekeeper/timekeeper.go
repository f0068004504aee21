// Package timekeeper acts on what a gate's clock finds out: it retimes stays, raises the alarms, and remembers across restarts.
package timekeeper

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/agent/internal/clock"
	"github.com/boomgate/boomgate/agent/internal/journal"
	"github.com/boomgate/boomgate/agent/internal/shift"
	"github.com/boomgate/boomgate/internal/disk"
	"github.com/boomgate/boomgate/internal/parking/alarm"
	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/policy"
	"github.com/boomgate/boomgate/internal/parking/stay"
	"github.com/boomgate/boomgate/internal/secret"
	"github.com/boomgate/boomgate/internal/version"
)

const (
	fileName  = "clock"
	format    = 1
	lookEvery = time.Second
	// recentFacts is how far back ended stays are retimed. It is days of a busy lot, and bounds how long the lanes wait.
	recentFacts = 10_000
	// inFlight is the longest that an entry can take from reading the clock to being in the store.
	inFlight = 2 * journal.Patience
)

// Keeper is begun before anything prices a stay, and then run.
type Keeper struct {
	Gate, Dir string
	Clock     *clock.Clock
	Journal   *journal.Journal
	Policy    func() *policy.Policy
	Boot      func() shift.Boot
	Alarms    *alarm.Set
	Log       *slog.Logger

	saved clock.State
}

type record struct {
	Format uint64      `json:"format"`
	Boot   shift.Boot  `json:"boot"`
	State  clock.State `json:"state"`
}

// Begin gives the clock its past. With none, or a damaged one, the store's last trusted fact has to do.
func (k *Keeper) Begin() {
	path := filepath.Join(k.Dir, fileName)
	stored, _ := os.ReadFile(path) // A first start has none.
	last, err := version.DecodeJSON[record](stored, format)
	if errors.Is(err, version.ErrLater) {
		k.Log.Warn("what was known of the clock is not used", "file", path, "error", err)
	}
	boot := k.Boot()
	k.Clock.Resume(k.Gate, clock.Past{
		State: last.State, LastTrusted: k.Journal.Store.Tally().Trusted,
		SameBoot: boot.ID != "" && boot.ID == last.Boot.ID, Since: boot.Age - last.Boot.Age,
	}, k.jumped)
	now := k.look()
	k.saved = now
	disk.Answers(disk.Patience, func() { k.write(now) })
}

// Run works until ctx ends.
func (k *Keeper) Run(ctx context.Context) {
	tick := time.NewTicker(lookEvery)
	defer tick.Stop()
	var swept clock.Jump
	for {
		select {
		case <-tick.C:
		case <-ctx.Done():
			k.save(k.look())
			return
		}
		now, was := k.look(), k.saved
		if j := now.Last; j != swept && j.By() > 0 && now.Wall.Sub(j.To) >= inFlight {
			swept = j
			k.retimeStragglers(j)
		}
		drifted := (now.Reading().Off - was.Reading().Off).Abs() > clock.Tolerance
		if drifted || now.Last != was.Last || now.Carried != was.Carried || now.Behind != was.Behind ||
			now.WasSynchronised != was.WasSynchronised || now.Uptime-was.Uptime >= clock.SaveEvery {
			k.save(now)
		}
	}
}

func (k *Keeper) look() clock.State {
	now := k.Clock.State()
	k.Alarms.Set(now.Wrong())
	k.Alarms.Set(now.Jumped())
	return now
}

func (k *Keeper) save(state clock.State) {
	k.saved = state
	k.write(state)
}

func (k *Keeper) write(state clock.State) {
	encoded, err := json.Marshal(record{format, k.Boot(), state})
	if err == nil {
		err = secret.Write(filepath.Join(k.Dir, fileName), encoded)
	}
	if err != nil {
		k.Log.Warn("cannot save what is known of the clock, so a jump across the next restart may go unseen", "error", err)
	}
}

func (k *Keeper) jumped(j clock.Jump) {
	ids := k.Journal.Store.Inside()
	if !j.Doubt {
		recent, err := k.Journal.Store.Tail(recentFacts)
		if err != nil {
			k.Log.Error("cannot look for ended stays to retime", "error", err)
		}
		for _, f := range recent {
			if f.Gate == k.Gate && f.Stay != uuid.Nil && !f.At.Before(j.Unbroken) {
				ids = append(ids, f.Stay)
			}
		}
	}
	retimed := k.retime(j, ids, func(stay.Stay) bool { return true })
	k.Log.Warn("the gate's time jumped", "from", j.From, "to", j.To, "stays_retimed", retimed)
}

// retimeStragglers catches an entry that had read the old time, but was not yet stored, when the clock went forward.
func (k *Keeper) retimeStragglers(j clock.Jump) {
	k.retime(j, k.Journal.Store.Inside(), func(s stay.Stay) bool {
		if s.State() != stay.Inside || s.Entry.Gate != k.Gate || s.Retimed.Count > 0 {
			return false
		}
		before := j.From.Sub(s.Entry.At)
		return 0 <= before && before <= inFlight
	})
}

func (k *Keeper) retime(j clock.Jump, ids []uuid.UUID, wanted func(stay.Stay) bool) int {
	author := journal.Author{Gate: k.Gate, Lot: k.Policy().ID, Clock: clock.Reading{Wall: j.To}}
	slices.SortFunc(ids, func(a, b uuid.UUID) int { return slices.Compare(a[:], b[:]) })
	var facts []fact.Fact
	for _, id := range slices.Compact(ids) {
		s := k.Journal.Listed(id)
		if s == nil || !wanted(*s) {
			continue
		}
		if retimed, needed := j.Retime(k.Gate, *s); needed {
			f, err := author.Fact(id, retimed, fact.Personal{})
			if err != nil {
				k.Log.Error("cannot retime a stay", "stay", id, "error", err)
				continue
			}
			facts = append(facts, f)
		}
	}
	if len(facts) > 0 {
		k.Journal.Keep(facts...)
	}
	return len(facts)
}
