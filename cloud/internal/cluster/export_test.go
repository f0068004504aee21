//go:build services

package cluster

import "time"

const SeatWithin = seatWithin

var Listen = listen

// ForgetOthers leaves the roll as it is between two sessions, without the others' seeing this replica go.
func (c *Cluster) ForgetOthers() { c.roll.Store(&roll{number: c.Number()}) }

func (o *Options) SetClock(now func() time.Time) { o.now = now }
