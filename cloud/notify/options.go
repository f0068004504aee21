package notify

import (
	"cmp"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"time"
)

// Policy says how a pool decides how many calls run at once.
type Policy string

const (
	// Adaptive sizes the pool by its load factor and gives each destination a window and a breaker.
	Adaptive Policy = "adaptive"
	// Fixed is a baseline: 8 to 32 workers share a queue of 8, and the submitter runs the call when both are full.
	Fixed Policy = "fixed"
	// Serial is a baseline: one call at a time, from one queue.
	Serial Policy = "serial"
)

// Pick says which of the waiting destinations gets the next free slot under the [Adaptive] policy.
type Pick string

const (
	// Rotation serves the waiting destinations in turn.
	Rotation Pick = "rotation"
	// Random is a baseline: it draws one of the waiting destinations.
	Random Pick = "random"
)

// Options configures a [Pool]. Every field has a default, which its zero value selects.
type Options struct {
	// Policy defaults to [Adaptive].
	Policy Policy
	// Pick defaults to [Rotation].
	Pick Pick

	// Min and Max bound the size of an adaptive pool, which never has more than Max calls in flight.
	// The defaults are 32 (or Max, if that is less) and 1024 (or Min, if that is more).
	Min, Max int
	// Amplifier scales how strongly waiting for a slot raises the load factor. The default is 2.
	Amplifier float64
	// Damper slows the load factor's fall: each 50 ms it covers 1/Damper of the way down. The default is 200.
	Damper float64
	// EvaluationRange, at most 1, is the width of the band within which the size is left alone. The default is 0.2.
	EvaluationRange float64

	// QueueLimit is the most deliveries held for one destination, those in flight included. The default is 4096.
	QueueLimit int
	// TotalLimit is the most deliveries held for all destinations. The default is four times QueueLimit.
	TotalLimit int

	// MaxActive is how long a call may run before its context is cancelled. The default is 10 s. Keep it at three times
	// the usual latency or more, since a window grows only gently while calls come near it.
	MaxActive time.Duration
	// IdleTimeout is how long an unused connection or destination is kept. The default is 20 s.
	IdleTimeout time.Duration
	// MaxUses is the number of requests after which a connection is retired. The default is 1000.
	MaxUses int

	// Logger receives panics and breaker changes. The default is [slog.Default].
	Logger *slog.Logger
	// Clock defaults to the time package, which also suits testing/synctest.
	Clock Clock
	// Seed makes jitter and [Random] repeatable. The default is a random seed.
	Seed uint64
}

// Clock is a pool's only source of time and of goroutines, so that a simulation can run a pool in virtual time.
type Clock interface {
	// Now returns the current time.
	Now() time.Time
	// AfterFunc runs f in its own goroutine once d has passed, or as soon as it can if d is not positive.
	// It must not wait for f. Calling stop prevents the run, unless it is already due.
	AfterFunc(d time.Duration, f func()) (stop func())
}

type systemClock struct{}

func (systemClock) Now() time.Time { return time.Now() }

func (systemClock) AfterFunc(d time.Duration, f func()) func() {
	if d <= 0 {
		go f()
		return func() {}
	}
	timer := time.AfterFunc(d, f)
	return func() { timer.Stop() }
}

func (o Options) withDefaults() Options {
	o.Policy = cmp.Or(o.Policy, Adaptive)
	o.Pick = cmp.Or(o.Pick, Rotation)
	o.Max = cmp.Or(o.Max, max(1024, o.Min))
	o.Min = cmp.Or(o.Min, min(32, o.Max))
	o.Amplifier = cmp.Or(o.Amplifier, 2)
	o.Damper = cmp.Or(o.Damper, 200)
	o.EvaluationRange = cmp.Or(o.EvaluationRange, 0.2)
	o.QueueLimit = cmp.Or(o.QueueLimit, 4096)
	o.TotalLimit = cmp.Or(o.TotalLimit, 4*o.QueueLimit)
	o.MaxActive = cmp.Or(o.MaxActive, 10*time.Second)
	o.IdleTimeout = cmp.Or(o.IdleTimeout, 20*time.Second)
	o.MaxUses = cmp.Or(o.MaxUses, 1000)
	o.Logger = cmp.Or(o.Logger, slog.Default())
	o.Seed = cmp.Or(o.Seed, rand.Uint64())
	if o.Clock == nil {
		o.Clock = systemClock{}
	}
	return o
}

// maxSetting is far above real use, and keeps the arithmetic on settings from overflowing.
const maxSetting = 1 << 24

func (o Options) validate() error {
	switch {
	case o.Policy != Adaptive && o.Policy != Fixed && o.Policy != Serial:
		return fmt.Errorf("notify: unknown policy %q; use %q, %q or %q", o.Policy, Adaptive, Fixed, Serial)
	case o.Pick != Rotation && o.Pick != Random:
		return fmt.Errorf("notify: unknown pick %q; use %q or %q", o.Pick, Rotation, Random)
	}
	for _, setting := range []struct {
		name             string
		value, low, high float64
	}{
		{"Max", float64(o.Max), 1, maxSetting},
		{"Min", float64(o.Min), 1, float64(o.Max)},
		{"Amplifier", o.Amplifier, 1, maxSetting},
		{"Damper", o.Damper, 1, maxSetting},
		{"EvaluationRange", o.EvaluationRange, 0.01, 1},
		{"QueueLimit", float64(o.QueueLimit), 1, maxSetting / 4},
		{"TotalLimit", float64(o.TotalLimit), 1, maxSetting},
		{"MaxUses", float64(o.MaxUses), 1, maxSetting},
		{"MaxActive in seconds", o.MaxActive.Seconds(), 0.001, maxSetting},
		{"IdleTimeout in seconds", o.IdleTimeout.Seconds(), 0.001, maxSetting},
	} {
		if inRange := setting.value >= setting.low && setting.value <= setting.high; !inRange {
			return fmt.Errorf("notify: %s is %.10g; use %.10g to %.10g", setting.name, setting.value, setting.low, setting.high)
		}
	}
	return nil
}
