// Package redisholds keeps holds on bays in Redis.
//
// A slot has one hash, from each bay's name to when its hold ends and whose it is, and one more for each client. A key
// expires with its last hold. The caller's clock says when a hold has lapsed, so Redis's plays no part.
package redisholds

import (
	"context"
	_ "embed" // The scripts.
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/logging"

	"github.com/boomgate/boomgate/cloud/internal/bays"
)

var (
	//go:embed take.lua
	takeSource string
	//go:embed release.lua
	releaseSource string

	take, release = redis.NewScript(takeSource), redis.NewScript(releaseSource)
)

// Holds is a bays.Holds. It knows nothing of what is sold.
type Holds struct {
	client *redis.Client
	now    func() time.Time
}

// Open does not connect, so Redis need not be up.
func Open(url string, now func() time.Time) (*Holds, error) {
	options, err := redis.ParseURL(url)
	if err != nil {
		// The library's error can quote the password.
		return nil, errors.New(`must look like "redis://user:password@host:6379/0", with options that go-redis knows, and %-escapes for signs in the password`)
	}
	// Callers have a deadline and another way, so trying again only keeps a buyer waiting.
	options.MaxRetries, options.DialerRetries, options.ContextTimeoutEnabled = -1, 1, true
	options.Protocol, options.DisableIdentity = 2, true
	// It would print a line of its own for each failure that it also returns.
	logging.Disable()
	return &Holds{redis.NewClient(options), now}, nil
}

func (h *Holds) Close() error { return h.client.Close() }

func keyOf(slot uuid.UUID) string { return "boomgate:holds:{" + slot.String() + "}" }

func (h *Holds) Take(ctx context.Context, hold bays.Hold) error {
	keys, args := h.taking(hold)
	answer, err := take.Run(ctx, h.client, keys, args...).Result()
	taken, listed := answer.([]any)
	switch {
	case err != nil:
		return err
	case !listed:
		return hold.RefuseClient()
	case len(taken) > 0:
		return bays.RefuseTaken(slices.DeleteFunc(hold.Names(), func(name string) bool { return !slices.Contains(taken, any(name)) }))
	}
	return nil
}

func (h *Holds) taking(hold bays.Hold) (keys []string, args []any) {
	now, most := h.now(), 0
	if keys = []string{keyOf(hold.Slot)}; hold.Client != "" {
		keys, most = append(keys, keys[0]+":"+hold.Client), hold.Most
	}
	life := max(hold.HeldUntil.Sub(now).Milliseconds(), 0) + 1
	return keys, withBays(hold.Booking, now.UnixMicro(), hold.HeldUntil.UnixMicro(), life, hold.ID.String(), most)
}

func withBays(b bays.Booking, args ...any) []any {
	for _, bay := range b.Bays {
		args = append(args, bay.Bay)
	}
	return args
}

func (h *Holds) Release(ctx context.Context, b bays.Booking) error {
	return release.Run(ctx, h.client, []string{keyOf(b.Slot)}, withBays(b, b.ID.String())...).Err()
}

// Amend releases some holds and then takes others, in one exchange. One that is refused is passed over.
func (h *Holds) Amend(ctx context.Context, ended []bays.Booking, missing []bays.Hold) error {
	_, err := h.client.Pipelined(ctx, func(p redis.Pipeliner) error {
		for _, b := range ended {
			release.Eval(ctx, p, []string{keyOf(b.Slot)}, withBays(b, b.ID.String())...)
		}
		for _, hold := range missing {
			keys, args := h.taking(hold)
			take.Eval(ctx, p, keys, args...)
		}
		return nil
	})
	return err
}

func (h *Holds) Held(ctx context.Context, slot uuid.UUID) ([]string, error) {
	holders, err := h.holders(ctx, slot)
	return slices.Collect(maps.Keys(holders)), err
}

// Standing returns a slot's holds, each with no more of its booking than its slot and its bays' names.
func (h *Holds) Standing(ctx context.Context, slot uuid.UUID) (map[uuid.UUID]bays.Booking, error) {
	holders, err := h.holders(ctx, slot)
	standing := map[uuid.UUID]bays.Booking{}
	for name, holder := range holders {
		id, _ := uuid.Parse(holder) // What is no id is no booking's, and lapses like any hold.
		standing[id] = bays.Booking{ID: id, Slot: slot, Bays: append(standing[id].Bays, bays.Booked{Bay: name})}
	}
	return standing, err
}

// holders maps each bay that is held to its booking.
func (h *Holds) holders(ctx context.Context, slot uuid.UUID) (map[string]string, error) {
	claims, err := h.client.HGetAll(ctx, keyOf(slot)).Result()
	now := h.now().UnixMicro()
	for name, claim := range claims {
		until, holder, _ := strings.Cut(claim, " ")
		if ends, _ := strconv.ParseInt(until, 10, 64); ends > now {
			claims[name] = holder
		} else {
			delete(claims, name)
		}
	}
	return claims, err
}

// Check takes a brief hold in a slot that does not exist. A server that is full or read-only would answer a ping.
func (h *Holds) Check(ctx context.Context) error {
	return h.Take(ctx, bays.Hold{Booking: bays.Booking{Bays: []bays.Booked{{Bay: "check"}}, HeldUntil: h.now()}})
}
