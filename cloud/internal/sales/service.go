// Package sales sells bays. It is what the drivers' pages and the API call.
//
// A refusal by the rules is a *bays.Refusal, and what does not exist is ledger.ErrNotFound. Any other error is the ledger's,
// and may pass. A booking is paid as a stay is: its Order names an order of the ledger's, for checkout.Service.Begin or a notice.
package sales

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"log/slog"
	"time"

	"github.com/google/uuid"
	"github.com/prometheus/client_golang/prometheus"

	"github.com/boomgate/boomgate/cloud/internal/bays"
	"github.com/boomgate/boomgate/cloud/internal/ledger"
	"github.com/boomgate/boomgate/cloud/internal/redisholds"
	"github.com/boomgate/boomgate/internal/alarmlog"
	"github.com/boomgate/boomgate/internal/ids"
	"github.com/boomgate/boomgate/internal/parking/alarm"
	"github.com/boomgate/boomgate/internal/wake"
)

// Options needs only Ledger.
type Options struct {
	Ledger *ledger.Ledger
	// Refunder is the checkout that gives money back. With none, that is left to a person.
	Refunder ledger.Refunder
	// Redis, if given, stands in front of the ledger's holds.
	Redis   *redisholds.Holds
	Alarms  *alarm.Set
	Metrics prometheus.Registerer
	Log     *slog.Logger
	Now     func() time.Time
}

// Service is safe for concurrent use.
type Service struct {
	Options
	holds bays.Holds
	// front is the holds too, where there is Redis.
	front   *front
	maps    mapCache
	metrics metrics
	// owing rings when a payment may have come to need a refund.
	owing wake.Bell
}

func New(options Options) *Service {
	if options.Now == nil {
		options.Now = time.Now
	}
	options.Log = cmp.Or(options.Log, slog.Default())
	options.Alarms = cmp.Or(options.Alarms, alarm.NewSet(alarmlog.To(options.Log)))
	s := &Service{Options: options, holds: options.Ledger.Holds(), metrics: newMetrics(options.Metrics), owing: wake.NewBell()}
	if s.Redis != nil {
		s.front = &front{redis: s.Redis, ledger: s.Ledger.Holds(), alarms: s.Alarms, now: s.Now, within: redisWithin, mended: map[uuid.UUID]mending{}}
		s.holds = s.front
	}
	s.Ledger.Watch(s.hear)
	return s
}

func (s *Service) hear(changes ledger.Changes) {
	if s.front != nil {
		s.front.end(changes.Bookings)
	}
	for _, b := range changes.Bookings {
		s.metrics.noteChange(b)
		if b.State == bays.Cancelled || b.State == bays.TooLate {
			s.owing.Ring()
		}
		if b.State == bays.Cancelled {
			// The map refuses what it shows sold.
			s.maps.outdate(b.Slot)
		} else {
			s.maps.touch(b.Slot)
		}
	}
}

// Request asks for bays of a slot.
type Request struct {
	// ID is for the booking, or zero for a new one. Asking again with an ID gives its booking, as that now stands.
	ID    uuid.UUID
	Slot  uuid.UUID
	Picks []bays.Pick
	// Client is whatever tells buyers apart, such as an address. Only a digest is kept. An empty one has no limit.
	Client string
}

// Hold takes all of the bays or none. The booking is Held and has an order or, if it costs nothing, is Confirmed.
func (s *Service) Hold(ctx context.Context, request Request) (bays.Booking, error) {
	if request.ID != uuid.Nil {
		if made, err := s.Booking(ctx, request.ID); !errors.Is(err, ledger.ErrNotFound) {
			return made, err
		}
	}
	b, err := s.hold(ctx, request, s.Map)
	if bays.ReasonOf(err) == bays.Changed {
		// The cached slot was behind.
		b, err = s.hold(ctx, request, s.FreshMap)
	}
	s.metrics.noteHold(err)
	// Of two requests with one ID that come together, the ledger has kept the first.
	if err == nil && (b.Amount == 0 || request.ID != uuid.Nil) {
		b, err = s.Booking(ctx, b.ID)
	}
	if err != nil {
		return bays.Booking{}, err
	}
	if b.State == bays.Held {
		s.maps.markHeld(b)
	}
	return b, nil
}

func (s *Service) hold(ctx context.Context, request Request, read func(context.Context, uuid.UUID) (*bays.Map, error)) (bays.Booking, error) {
	m, err := read(ctx, request.Slot)
	if err != nil {
		return bays.Booking{}, err
	}
	b, err := m.Slot.Book(cmp.Or(request.ID, ids.New()), request.Picks, m.Limits, s.Now())
	if err != nil {
		return b, err
	}
	if err := m.CheckUnsold(b); err != nil {
		return b, err
	}
	hold := bays.Hold{Booking: b, Most: m.Limits.PerClient, Revision: m.Revision, SeenFree: m.ShowsFree(b)}
	if request.Client != "" {
		digest := sha256.Sum256(append(request.Slot[:], request.Client...))
		hold.Client = hex.EncodeToString(digest[:12])
	}
	return b, s.holds.Take(ctx, hold)
}

// Release is a buyer's giving up a hold. It does nothing to a booking that is not Held.
func (s *Service) Release(ctx context.Context, id uuid.UUID) (bays.Booking, error) {
	b, err := s.Booking(ctx, id)
	if err != nil || b.State != bays.Held {
		return b, err
	}
	defer s.maps.outdate(b.Slot)
	if err := s.holds.Release(ctx, b); err != nil {
		return b, err
	}
	return s.Booking(ctx, id)
}

func (s *Service) Booking(ctx context.Context, id uuid.UUID) (bays.Booking, error) {
	return s.Ledger.Booking(ctx, id)
}

// Bookings lists bookings, the latest first. A page's key is a booking's id.
func (s *Service) Bookings(ctx context.Context, q ledger.BookingQuery, page ledger.Page) ([]bays.Booking, error) {
	return s.Ledger.Bookings(ctx, q, page)
}

// OnSale returns the maps of a lot's slots that are on sale, the soonest first.
func (s *Service) OnSale(ctx context.Context, lot string, limit int) (open []*bays.Map, err error) {
	for q := (ledger.SlotQuery{Lot: lot, Limit: limit}); len(open) < limit; {
		slots, err := s.Slots(ctx, q)
		if err != nil || len(slots) == 0 {
			return open, err
		}
		for _, slot := range slots {
			if q.After = slot.ID; !slot.CancelledAt.IsZero() || len(open) == limit {
				continue
			}
			if m, err := s.Map(ctx, slot.ID); err != nil {
				return nil, err
			} else if m.State == bays.SlotOnSale {
				open = append(open, m)
			}
		}
	}
	return open, nil
}
