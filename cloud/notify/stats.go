package notify

import (
	"slices"
	"strings"
	"time"
)

// Stats is a snapshot of a pool.
type Stats struct {
	Policy Policy
	// Size is the number of slots. Idle and hurried destinations, and a submitter under [Fixed], may exceed it.
	Size int
	// LoadFactor runs from 0 to 1. It is 0 under the baselines.
	LoadFactor float64
	// InFlight counts running calls, and Queued the deliveries waiting for a slot, a retry or another of their key.
	InFlight, Queued int
	// OldestAge is the time since the oldest delivery that has not ended was submitted, or 0 if there is none.
	OldestAge time.Duration
	Totals    Totals
	// Destinations lists, by name, those that hold deliveries or did so within about [Options.IdleTimeout].
	Destinations []DestinationStats
}

// DestinationStats is a snapshot of one destination. InFlight, Queued and OldestAge are its part of those in [Stats].
type DestinationStats struct {
	Name string
	// Window is the most calls that may be in flight. It is 0 under the baselines, which have no windows.
	Window           int
	InFlight, Queued int
	OldestAge        time.Duration
	Breaker          Breaker
	// IdleConnections counts the connections kept for the next calls.
	IdleConnections int
}

// Totals counts what has happened since the pool was made.
type Totals struct {
	// Calls counts attempts begun, and Retries the failed ones that were put back to wait.
	Calls, Retries uint64
	// Delivered, Refused, GaveUp, Dropped and Closed count ended deliveries by their [Outcome].
	Delivered, Refused, GaveUp, Dropped, Closed uint64
	// Full counts the times that Submit returned [ErrFull].
	Full uint64
	// Dials counts the connections that [Transport] opened.
	Dials uint64
}

func (t *Totals) count(outcome Outcome) {
	switch outcome {
	case Delivered:
		t.Delivered++
	case Refused:
		t.Refused++
	case GaveUp:
		t.GaveUp++
	case Dropped:
		t.Dropped++
	case Closed:
		t.Closed++
	}
}

// Stats returns a snapshot. Its cost grows with the number of destinations, not of deliveries.
func (p *Pool) Stats() Stats {
	s := p.snapshot()
	slices.SortFunc(s.Destinations, func(a, b DestinationStats) int { return strings.Compare(a.Name, b.Name) })
	return s
}

func (p *Pool) snapshot() Stats {
	p.lock()
	defer p.unlock()
	s := Stats{Policy: p.opts.Policy, InFlight: p.inFlight, Totals: p.totals}
	s.Size, s.LoadFactor = p.scheduler.load()
	for _, d := range p.destinations {
		ds := DestinationStats{
			Name: d.name, InFlight: d.inFlight, Queued: d.held.Len() - d.inFlight,
			Breaker: d.breaker.state(), IdleConnections: len(d.idle),
		}
		if p.opts.Policy == Adaptive {
			ds.Window = d.window.limit()
		}
		if oldest := d.held.Front(); oldest != nil {
			ds.OldestAge = p.now.Sub(oldest.Value.(*job).submitted)
		}
		s.Queued += ds.Queued
		s.OldestAge = max(s.OldestAge, ds.OldestAge)
		s.Destinations = append(s.Destinations, ds)
	}
	return s
}
