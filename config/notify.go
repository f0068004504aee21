package config

import "time"

// Notify tunes the notify pool. A zero value selects the pool's own default.
type Notify struct {
	Policy          NotifyPolicy  `toml:"policy"`
	Pick            NotifyPick    `toml:"pick"`
	Min             int           `toml:"min"`
	Max             int           `toml:"max"`
	Amplifier       float64       `toml:"amplifier"`
	Damper          float64       `toml:"damper"`
	EvaluationRange float64       `toml:"evaluation_range"`
	QueueLimit      int           `toml:"queue_limit"`
	MaxActive       time.Duration `toml:"max_active"`
	IdleTimeout     time.Duration `toml:"idle_timeout"`
	MaxUses         int           `toml:"max_uses"`
	// DrainWithin is how long calls in flight may take to finish when the cloud is told to stop.
	DrainWithin time.Duration `toml:"drain_within"`
}

type (
	// NotifyPolicy is "adaptive", or one of the baselines "fixed" and "serial".
	NotifyPolicy string
	// NotifyPick is "rotation", or the baseline "random".
	NotifyPick string
)

func (n *Notify) check(r *report, at key) {
	given := func(name string, check func(key)) {
		if r.has(at.dot(name)) {
			check(at.dot(name))
		}
	}
	given("policy", func(k key) { oneOf(r, k, n.Policy, "adaptive", "fixed", "serial") })
	given("pick", func(k key) { oneOf(r, k, n.Pick, "rotation", "random") })
	given("min", func(k key) { between(r, k, n.Min, 1, 65536) })
	given("max", func(k key) { between(r, k, n.Max, max(n.Min, 1), 65536) })
	given("amplifier", func(k key) { between(r, k, n.Amplifier, 1, 100) })
	given("damper", func(k key) { between(r, k, n.Damper, 1, 100_000) })
	given("evaluation_range", func(k key) { between(r, k, n.EvaluationRange, 0.01, 1) })
	given("queue_limit", func(k key) { between(r, k, n.QueueLimit, 1, 1_000_000) })
	given("max_active", func(k key) { between(r, k, n.MaxActive, 100*time.Millisecond, 10*time.Minute) })
	given("idle_timeout", func(k key) { between(r, k, n.IdleTimeout, time.Second, time.Hour) })
	given("max_uses", func(k key) { between(r, k, n.MaxUses, 1, 1_000_000) })
	given("drain_within", func(k key) { between(r, k, n.DrainWithin, 0, 10*time.Minute) })
}
