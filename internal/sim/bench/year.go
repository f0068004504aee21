package bench

import (
	"context"
	"fmt"

	_ "github.com/boomgate/boomgate/agent/storebench" // It fills in wear.Year.
	"github.com/boomgate/boomgate/internal/sim/rig"
	"github.com/boomgate/boomgate/internal/wear"
)

const yearCarsPerDay = 500

// YearResult compares a gate's store after a year with the same after 60 days.
type YearResult struct {
	wear.Result
	Ratio float64 `json:"times_day_60"`
}

func (r YearResult) String() string {
	return fmt.Sprintf(`%d cars and %d facts in a year
  gate.db after 60 days %.1f MB, after 365 %.1f MB (%.2f times), at most %.1f MB
  %d kB written for each car, or %d kB for each fact: %.0f GB in the year`,
		r.Cars, r.Facts, float64(r.Day60.File)/1e6, float64(r.Day365.File)/1e6, r.Ratio, float64(r.Largest)/1e6,
		r.PerCar/1000, r.PerFact/1000, float64(r.PerCar)*float64(r.Cars)/1e9)
}

// Year runs in this process, since no gate can be made to live a year in minutes.
func Year(ctx context.Context, setup Setup) (YearResult, error) {
	return inScratch(setup, func(scratch *rig.Scratch) (YearResult, error) {
		r, err := wear.Year(ctx, scratch.Path("gate"), yearCarsPerDay)
		return YearResult{Result: r, Ratio: round(float64(r.Day365.File) / float64(r.Day60.File))}, err
	})
}
