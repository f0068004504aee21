package demo

import (
	"fmt"
	"strings"
	"time"
)

// The plot's size, in the units of its SVG.
const plotWidth, plotHeight = 400, 150

// mostSlots is the pool's default Max.
const mostSlots = 1024

type replayView struct {
	Running, Preparing bool
	Problem            error
	Notices            int
	Waiting, InFlight  chart
	Rows               []replayRow
}

// chart has a line for each policy, from 0 to Top over Seconds.
type chart struct {
	Title        string
	Top, Seconds int
	Lines        []chartLine
}

type chartLine struct{ Policy, Points string }

type replayRow struct {
	Policy, PerSecond, Clears, LoadFactor string
	Waiting, Size, Window                 int
}

func (v *replayView) add(policy string, samples []sample) {
	v.Waiting.plot("Notices waiting", replayNotices, policy, samples, func(s sample) int { return s.waiting })
	v.InFlight.plot("Calls in flight", mostSlots, policy, samples, func(s sample) int { return s.pool.InFlight })
	if len(samples) == 0 {
		return
	}
	last := samples[len(samples)-1]
	row := replayRow{Policy: policy, Waiting: last.waiting, Size: last.pool.Size, LoadFactor: fmt.Sprintf("%.2f", last.pool.LoadFactor)}
	for _, d := range last.pool.Destinations {
		row.Window = d.Window
	}
	if done := replayNotices - last.waiting; done > 0 {
		row.PerSecond = fmt.Sprintf("%.0f", float64(done)/last.at.Seconds())
		row.Clears = "about " + (last.at * replayNotices / time.Duration(done)).Round(time.Second).String()
	}
	if last.waiting == 0 {
		row.Clears = last.at.Round(sampleEvery).String()
	}
	v.Rows = append(v.Rows, row)
}

func (c *chart) plot(title string, top int, policy string, samples []sample, value func(sample) int) {
	c.Title, c.Top, c.Seconds = title, top, int(replayFor.Seconds())
	var points strings.Builder
	for _, s := range samples {
		x, y := min(s.at.Seconds()/replayFor.Seconds(), 1), min(float64(value(s))/float64(top), 1)
		fmt.Fprintf(&points, "%.1f,%.1f ", plotWidth*x, plotHeight*(1-y))
	}
	c.Lines = append(c.Lines, chartLine{policy, points.String()})
}
