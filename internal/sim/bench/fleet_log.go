package bench

import (
	"cmp"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/internal/parking/stay"
	"github.com/boomgate/boomgate/internal/sim/rig"
)

// loggedFact is an entry or an exit. It has no time of confirmation until the cloud's have covers it.
type loggedFact struct {
	car                     rig.Car
	exit                    bool
	due, written, confirmed time.Time
}

// factLog has each gate's facts in order.
type factLog []loggedFact

// confirm notes that the cloud holds so many of them.
func (l factLog) confirm(count int, now time.Time) {
	for i := count - 1; i >= 0 && l[i].confirmed.IsZero(); i-- {
		l[i].confirmed = now
	}
}

// settled reports whether a gate has written, and had confirmed, all that was due before a time.
func (l factLog) settled(until time.Time) bool {
	last := slices.IndexFunc(l, func(f loggedFact) bool { return !f.due.Add(factEvery).Before(until) })
	return last >= 0 && !l[last].confirmed.IsZero()
}

func (l factLog) dueBetween(from, until time.Time) factLog {
	return slices.DeleteFunc(slices.Clone(l), func(f loggedFact) bool { return f.due.Before(from) || !f.due.Before(until) })
}

func (l factLog) confirmedBy(at time.Time) (count int) {
	for _, f := range l {
		if !f.confirmed.IsZero() && !f.confirmed.After(at) {
			count++
		}
	}
	return count
}

// times counts a fact that is still not confirmed as having taken until now.
func (l factLog) times(now time.Time) (times samples) {
	for _, f := range l {
		times = append(times, cmp.Or(f.confirmed, now).Sub(f.due))
	}
	return times
}

// resumed returns when the first fact that was written after a break was confirmed, if it has been.
func (l factLog) resumed(broke time.Time) (at time.Time) {
	if first := slices.IndexFunc(l, func(f loggedFact) bool { return f.written.After(broke) }); first >= 0 {
		at = l[first].confirmed
	}
	return at
}

// caughtUp returns the first time that the gate had nothing unconfirmed, once it had written a fact after a break.
func (l factLog) caughtUp(broke time.Time) (at time.Time, ever bool) {
	for i, f := range l {
		if f.written.After(broke) && !f.confirmed.IsZero() && (i == len(l)-1 || f.confirmed.Before(l[i+1].written)) {
			return f.confirmed, true
		}
	}
	return time.Time{}, false
}

// missingFrom counts the facts that a lot's stays do not show, whatever was confirmed.
func (l factLog) missingFrom(stays []stay.Summary) (missing int) {
	listed := map[uuid.UUID]stay.Summary{}
	for _, s := range stays {
		listed[s.ID] = s
	}
	for _, f := range l {
		if s := listed[f.car.Stay]; f.exit && s.ExitedAt == nil || !f.exit && s.EnteredAt == nil {
			missing++
		}
	}
	return missing
}
