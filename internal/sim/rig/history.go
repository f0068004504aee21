package rig

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/internal/ids"
	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/money"
	"github.com/boomgate/boomgate/internal/parking/plate"
	"github.com/boomgate/boomgate/internal/parking/policy"
	"github.com/boomgate/boomgate/internal/replica"
	"github.com/boomgate/boomgate/sync/link"
	"github.com/boomgate/boomgate/sync/mqttlink"
	"github.com/boomgate/boomgate/sync/wire"
)

// History is a made-up gate's past. Sent to a cloud, it fills a lot by the production path.
type History struct {
	gate      string
	policy    *policy.Policy
	records   []wire.Record
	positions []wire.Position
	err       error
}

func NewHistory(gate string, lot Lot) (*History, error) {
	p, err := policy.Parse("lot file", lot.Text())
	if err != nil {
		return nil, err
	}
	h := &History{gate: gate, policy: p, positions: []wire.Position{{}}}
	h.add(Car{}, time.Now(), fact.Tariff{Rules: p.Rules})
	return h, h.err
}

// Car is a stay in a history.
type Car struct {
	Stay  uuid.UUID
	Plate plate.Plate
}

func (h *History) Len() int { return len(h.records) }

func (h *History) Enter(p plate.Plate, at time.Time) Car {
	car := Car{Stay: ids.New(), Plate: p}
	h.add(car, at, fact.Entered{Lane: "in", Tariff: h.policy.Hash, Currency: h.policy.Money()})
	return car
}

func (h *History) PayCash(car Car, amount money.Amount, at, leaveBy time.Time) {
	h.add(car, at, fact.Paid{Reference: "cash:" + ids.New().String(), Method: fact.Cash, Amount: amount, Currency: h.policy.Money(), LeaveBy: leaveBy})
}

func (h *History) Exit(car Car, charged money.Amount, at time.Time) {
	h.add(car, at, fact.Exited{Lane: "out", Reason: fact.ReasonPaid, Charged: charged})
}

func (h *History) add(car Car, at time.Time, body fact.Body) {
	h.Record(car, at, body, fact.Personal{})
}

// Record adds any fact about a car.
func (h *History) Record(car Car, at time.Time, body fact.Body, personal fact.Personal) {
	personal.Plate = car.Plate
	header := fact.Header{ID: ids.New(), Lot: h.policy.ID, Stay: car.Stay, At: at, Gate: h.gate, ClockTrusted: true}
	f, err := fact.New(header, body, personal)
	h.err = errors.Join(h.err, err)
	h.positions = append(h.positions, h.positions[len(h.records)].Next(f.ID))
	h.records = append(h.records, f.Record())
}

// Send returns once the cloud behind a broker has confirmed the whole history. Its gate must be registered.
func (h *History) Send(ctx context.Context, brokerURL string, patience time.Duration) error {
	if h.err != nil {
		return h.err
	}
	ctx, hangUp := context.WithCancel(ctx)
	done := make(chan struct{})
	defer func() { hangUp(); <-done }()

	pipe, peer := mqttlink.New(config.Broker{URL: brokerURL}), replica.New(h.Feed())
	send := func(m wire.Message) {
		payload, _ := m.Encode() // The records were encoded here.
		pipe.Send(link.Message{Topic: wire.Up.Topic(h.gate), Payload: payload})
	}
	greet := func() { send(wire.Message{Have: &wire.Have{Ask: true}}) }
	var confirmed atomic.Uint64
	go func() {
		defer close(done)
		pipe.Run(ctx, link.Session{
			ClientID: "boomgate-gate-" + h.gate, Topics: []string{wire.Down.Topic(h.gate)}, Up: greet, Down: func(error) {},
			Receive: func(received link.Message) {
				// This gate only tells. It takes nothing from the cloud's feed.
				if m, _ := wire.Decode(received.Payload); m.Have != nil {
					outcome, _ := peer.Receive(ctx, m)
					confirmed.Store(outcome.Confirmed.N)
					send(outcome.Send[0])
				}
			},
		})
	}()
	return Await(ctx, patience, func() error {
		if n := confirmed.Load(); n < uint64(h.Len()) {
			return fmt.Errorf("the cloud has confirmed %d of %d facts", n, h.Len())
		}
		return nil
	})
}

// Feed is the history as a store that cannot fail. Of the cloud's feed it keeps only the position, since that is its own echo.
func (h *History) Feed() replica.Store { return &historyFeed{History: h} }

type historyFeed struct {
	*History
	cloud wire.Position
}

func (f *historyFeed) Holds(_ context.Context, position wire.Position) (bool, error) {
	return position.N < uint64(len(f.positions)) && f.positions[position.N] == position, nil
}

func (f *historyFeed) After(_ context.Context, position wire.Position, maxBytes int) ([]wire.Record, wire.Position, error) {
	end := int(position.N)
	for size := 0; end < len(f.records) && size < maxBytes; end++ {
		size += len(f.records[end])
	}
	return f.records[position.N:end], f.positions[end], nil
}

func (f *historyFeed) Position(context.Context) (wire.Position, error) { return f.cloud, nil }

func (f *historyFeed) Accept(_ context.Context, _ []wire.Record, to *wire.Position) error {
	if to != nil {
		f.cloud = *to
	}
	return nil
}
