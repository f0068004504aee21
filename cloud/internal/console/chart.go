package console

import (
	"math"
	"strconv"
)

// The plot's place in a chart's picture, which page/reports.html makes 640 by 250.
const (
	plotLeft, plotRight = 72.0, 608.0
	plotTop, plotBottom = 12.0, 222.0

	mostTicks, mostLabels = 5, 7
)

// chart is a bar for each row of a table. A bar has a part for each series, stacked.
type chart struct {
	ID, Title, Heading string
	Series             []string
	Rows               []chartRow

	Ticks, Labels []mark
	Parts         []barPart
}

type chartRow struct {
	// Label heads the row, and Short stands under its bar.
	Label, Short string
	Values       []float64
	Texts        []string
}

// mark is a text at a place along an axis.
type mark struct {
	At   float64
	Text string
}

type barPart struct {
	X, Y, Width, Height float64
	Series              int
	Title               string
}

// draw lays the rows out. The axis goes up in steps of at least finest, and format words a value.
func (c chart) draw(finest float64, format func(float64) string) chart {
	highest := 0.0
	for _, row := range c.Rows {
		sum := 0.0
		for _, value := range row.Values {
			sum += max(value, 0)
		}
		highest = max(highest, sum)
	}
	step := roundStep(max(highest/mostTicks, finest))
	steps := max(math.Ceil(highest/step), 1)
	scale := (plotBottom - plotTop) / (steps * step)
	for i := range int(steps) + 1 {
		c.Ticks = append(c.Ticks, mark{tenths(plotBottom - float64(i)*step*scale), format(float64(i) * step)})
	}
	slot, every := (plotRight-plotLeft)/float64(len(c.Rows)), (len(c.Rows)+mostLabels-1)/mostLabels
	width := min(slot*0.8, 60)
	for i, row := range c.Rows {
		middle, top := plotLeft+slot*(float64(i)+0.5), plotBottom
		if i%every == 0 {
			c.Labels = append(c.Labels, mark{tenths(middle), row.Short})
		}
		for series, value := range row.Values {
			text := format(value)
			c.Rows[i].Texts = append(c.Rows[i].Texts, text)
			if height := value * scale; height > 0 {
				top -= height
				c.Parts = append(c.Parts, barPart{tenths(middle - width/2), tenths(top), tenths(width), tenths(height), series, row.Label + " · " + c.Series[series] + " · " + text})
			}
		}
	}
	return c
}

// roundStep is the least of 1, 2 and 5 times a power of ten that is no less than a step.
func roundStep(step float64) float64 {
	power := math.Pow(10, math.Floor(math.Log10(step)))
	for _, times := range []float64{1, 2, 5} {
		if times*power >= step {
			return times * power
		}
	}
	return 10 * power
}

func tenths(x float64) float64 { return math.Round(x*10) / 10 }

func plainNumber(x float64) string { return strconv.FormatFloat(tenths(x), 'f', -1, 64) }
