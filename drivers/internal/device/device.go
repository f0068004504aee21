// Package device holds what every driver does with a device that comes and goes.
package device

import (
	"context"
	"fmt"
	"time"

	"github.com/boomgate/boomgate/drivers"
)

const (
	reopenEvery = 200 * time.Millisecond
	// stopGrace is how long a stopping driver lets a pulse run on, since a
	// barrier may ignore one that is cut short.
	stopGrace = time.Second
)

// Health passes on changes of a device's health, and drops repeats.
type Health struct {
	report func(error)
	told   bool
	last   string
}

func NewHealth(report func(error)) *Health { return &Health{report: report} }

func (h *Health) Set(err error) {
	text := ""
	if err != nil {
		text = err.Error()
	}
	if !h.told || text != h.last {
		h.told, h.last = true, text
		h.report(err)
	}
}

// KeepOpen calls use, which opens a device and works it until it fails, again
// and again until ctx ends.
func KeepOpen(ctx context.Context, health *Health, use func() error) {
	for ctx.Err() == nil {
		err := use()
		if ctx.Err() != nil {
			return
		}
		health.Set(err)
		select {
		case <-ctx.Done():
		case <-time.After(reopenEvery):
		}
	}
}

// NotPulsed marks cause as having stopped a pulse before it reached the barrier.
func NotPulsed(cause error) error {
	return fmt.Errorf("%w: %w", drivers.ErrNotPulsed, cause)
}

// PulseEnds holds the time at which each output's latest pulse ends.
type PulseEnds map[int]time.Time

func (p PulseEnds) Running(line int) bool { return time.Now().Before(p[line]) }

// Grace is how long to wait before turning the outputs off for good.
func (p PulseEnds) Grace() time.Duration {
	var longest time.Duration
	for _, end := range p {
		longest = max(longest, time.Until(end))
	}
	return min(longest, stopGrace)
}
