package provider

import (
	"errors"
	"math"
	"math/rand/v2"
	"time"
)

// Behaviour says how slowly and how badly the provider answers. The zero value answers at once, and well.
type Behaviour struct {
	// LatencyMS is the mean time to serve a notice. It is log-normal, with Sigma.
	LatencyMS float64 `json:"latency_ms"`
	Sigma     float64 `json:"sigma"`
	// Capacity, unless it is 0, is how many notices are served at once. The rest queue or, with Reject, get a 429.
	Capacity int  `json:"capacity"`
	Reject   bool `json:"reject"`
	// Fail is the share of notices that get a 500, and Refuse the share that get a 409, which is a no for good.
	Fail   float64 `json:"fail"`
	Refuse float64 `json:"refuse"`
	// LoseReplies is the share of orders and notices that take effect and then get a 500.
	LoseReplies float64 `json:"lose_replies"`
}

// Incident is the downstream of the incident that the notify pool was built for.
var Incident = Behaviour{LatencyMS: 300, Sigma: 0.25}

// Behave changes how requests are answered from now on.
func (p *Provider) Behave(b Behaviour) error {
	switch {
	case min(b.LatencyMS, b.Sigma, float64(b.Capacity), b.Fail, b.Refuse, b.LoseReplies) < 0:
		return errors.New("no setting can be negative")
	case max(b.Fail, b.Refuse, b.LoseReplies) > 1:
		return errors.New("shares run from 0 to 1")
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.behaviour, p.slots = b, nil; b.Capacity > 0 {
		p.slots = make(chan struct{}, b.Capacity)
	}
	return nil
}

func (b Behaviour) latency() time.Duration {
	return time.Duration(b.LatencyMS * math.Exp(b.Sigma*rand.NormFloat64()-b.Sigma*b.Sigma/2) * float64(time.Millisecond))
}

func happens(share float64) bool { return rand.Float64() < share }
