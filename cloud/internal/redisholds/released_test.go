//go:build services

package redisholds_test

import (
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/redis/go-redis/v9"

	"github.com/boomgate/boomgate/cloud/internal/bays"
	"github.com/boomgate/boomgate/cloud/internal/redisholds"
	"github.com/boomgate/boomgate/internal/released"
	"github.com/boomgate/boomgate/internal/sim/services"
)

// hashes is all that Redis holds, by key and field.
type hashes map[string]map[string]string

func named(name string) uuid.UUID { return uuid.NewSHA1(uuid.Nil, []byte(name)) }

var slot = named("slot")

// holdOf is for a client who may have three bays.
func holdOf(booking, client string, until time.Time, names ...string) bays.Hold {
	hold := bays.Hold{Booking: bays.Booking{ID: named(booking), Slot: slot, HeldUntil: until}, Client: client, Most: 3}
	for _, name := range names {
		hold.Bays = append(hold.Bays, bays.Booked{Bay: name})
	}
	return hold
}

func contents(t *testing.T, client *redis.Client) hashes {
	all, keys := hashes{}, client.Scan(t.Context(), 0, "", 0).Iterator()
	for key := range keys.Vals(t.Context()) {
		all[key] = released.Must(client.HGetAll(t.Context(), key).Result())
	}
	released.Check(keys.Err())
	return all
}

// Replicas of two releases share a Redis during an upgrade. So today's code must honour what a release wrote, and write what that would.
func TestReleasedRedis(t *testing.T) {
	server := released.Must(services.StartRedis(t.Context()))
	client := redis.NewClient(released.Must(redis.ParseURL(server.URL)))
	t.Cleanup(func() { released.Check(errors.Join(client.Close(), server.Close())) })
	emptyAt := func(t *testing.T, now time.Time) *redisholds.Holds {
		h := released.Must(redisholds.Open(server.URL, func() time.Time { return now }))
		t.Cleanup(func() { released.Check(h.Close()) })
		released.Check(client.FlushAll(t.Context()).Err())
		return h
	}
	lapsed, standing := released.Opened, released.Opened.Add(time.Minute)
	anns := holdOf("ann's", "ann", standing, "A1", "A2")

	released.Keep(t, "redis", func(t *testing.T, dir string) {
		h := emptyAt(t, released.Written)
		for _, hold := range []bays.Hold{anns, holdOf("bo's", "bo", lapsed, "B1"), holdOf("the office's", "", standing, "C1")} {
			released.Check(h.Take(t.Context(), hold))
		}
		released.WriteJSON(dir, "hashes.json", contents(t, client))
	}, func(t *testing.T, dir string) released.Answers {
		h, ctx := emptyAt(t, released.Opened), t.Context()
		for key, fields := range released.ReadJSON[hashes](dir, "hashes.json") {
			released.Check(client.HSet(ctx, key, fields).Err())
		}
		held := func() []string { return slices.Sorted(slices.Values(released.Must(h.Held(ctx, slot)))) }
		take := func(hold bays.Hold) bays.Reason {
			err := h.Take(ctx, hold)
			if refusal, refused := errors.AsType[*bays.Refusal](err); refused {
				return refusal.Reason
			}
			released.Check(err)
			return "held"
		}
		answers := released.Answers{"held": held(), "bays of ann's booking": len(released.Must(h.Standing(ctx, slot))[anns.ID].Bays)}
		answers["taking a held bay"] = take(holdOf("cy's", "cy", standing, "A2"))
		answers["taking too many"] = take(holdOf("ann's second", "ann", standing, "D1", "D2"))
		answers["taking a hold again"] = take(anns)
		answers["taking a lapsed bay"] = take(holdOf("cy's", "cy", standing, "B1"))
		released.Check(h.Release(ctx, anns.Booking))
		answers["held at the end"], answers["stored at the end"] = held(), contents(t, client)
		return answers
	})
}
