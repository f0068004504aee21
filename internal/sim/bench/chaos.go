package bench

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/boomgate/boomgate/internal/sim/rig"
)

const (
	// ChaosCars is the size of a full run.
	ChaosCars = 1024
	// Cars come in waves, so that each kill finds entries, payments and exits under way.
	waveCars = 32
	// stepsPerCar are its entry, its payment and its exit.
	stepsPerCar = 3
	// killWithin spreads a kill over the commit and the pulse of the next step.
	killWithin = 5 * time.Millisecond
	downAtMost = 500 * time.Millisecond
	// mostFindings keeps a bad run's report readable.
	mostFindings = 20
)

// ChaosResult compares what cars, relay boards and payers saw with what the gates and the cloud recorded.
type ChaosResult struct {
	Seed    uint64         `json:"seed"`
	Kills   int            `json:"kills"`
	Killed  map[string]int `json:"killed"`
	Seconds float64        `json:"seconds"`
	ChaosTally
}

func (r ChaosResult) String() string {
	return strings.TrimSpace(fmt.Sprintf(`%d cars, %d payments and %d pulses through %d kills %v, in %.0f s with seed %d
  %d lost, %d duplicated, %d unexplained pulses, %d cars stranded
  %d times a car was let through again, after a kill between the record and the pulse
%s`, r.Cars, r.Payments, r.Pulses, r.Kills, r.Killed, r.Seconds, r.Seed,
		r.Lost, r.Duplicated, r.UnexplainedPulses, r.Stranded, r.Reopened, strings.Join(r.Findings, "\n")))
}

// Chaos kills gates, the cloud and Mosquitto under traffic. The seed fixes the cars, and which step each kill follows.
func Chaos(ctx context.Context, setup Setup, cars int, seed uint64) (ChaosResult, error) {
	if cars < 1 || cars > 100*ChaosCars {
		return ChaosResult{}, fmt.Errorf("the number of cars must be from 1 to %d", 100*ChaosCars)
	}
	return inScratch(setup, func(scratch *rig.Scratch) (ChaosResult, error) {
		r, began := ChaosResult{Seed: seed, Killed: map[string]int{}}, time.Now()
		site, err := openChaosSite(ctx, setup, scratch)
		if err != nil {
			return r, err
		}
		random := rand.New(rand.NewPCG(seed, 0))
		var trips []*trip
		for wave := 0; len(trips) < cars; wave++ {
			next := planTrips(random, min(waveCars, cars-len(trips)))
			kills := planKills(random, site, wave, len(next)*stepsPerCar)
			if err := site.runWave(ctx, next, kills); err != nil {
				return r, err
			}
			for _, k := range kills {
				r.Kills++
				r.Killed[k.kind]++
			}
			// Each stranded car has cost a long wait, and the run has failed already.
			if trips = append(trips, next...); anyStranded(next) {
				break
			}
		}
		r.ChaosTally, err = site.audit(ctx, trips)
		r.Findings, r.Seconds = r.Findings[:min(len(r.Findings), mostFindings)], round(time.Since(began).Seconds())
		return r, err
	})
}

// kill comes so long after a wave's cars have made so many steps between them.
type kill struct {
	victim
	afterSteps  int
	delay, down time.Duration
}

// planKills takes each program in turn, and in every third wave another as well.
func planKills(random *rand.Rand, site *chaosSite, wave, steps int) (kills []kill) {
	all := site.victims()
	chosen := []victim{all[wave%len(all)]}
	if wave%3 == 2 {
		chosen = append(chosen, all[(wave+1+random.IntN(len(all)-1))%len(all)])
	}
	for _, v := range chosen {
		kills = append(kills, kill{
			victim: v, afterSteps: random.IntN(steps * 3 / 4),
			delay: time.Duration(random.Int64N(int64(killWithin))), down: time.Duration(random.Int64N(int64(downAtMost))),
		})
	}
	return kills
}

func (s *chaosSite) runWave(ctx context.Context, trips []*trip, kills []kill) error {
	killers, ctx := errgroup.WithContext(ctx)
	var progress []chan struct{}
	for _, k := range kills {
		steps := make(chan struct{}, len(trips)*stepsPerCar)
		progress = append(progress, steps)
		killers.Go(func() error {
			for range k.afterSteps {
				<-steps
			}
			time.Sleep(k.delay)
			k.kill()
			time.Sleep(k.down)
			if err := k.start(ctx); err != nil {
				return fmt.Errorf("the %s did not come back: %w", k.kind, err)
			}
			return nil
		})
	}
	var drivers sync.WaitGroup
	for _, t := range trips {
		drivers.Go(func() {
			s.drive(ctx, t, func() {
				for _, steps := range progress {
					steps <- struct{}{}
				}
			})
		})
	}
	drivers.Wait()
	for _, steps := range progress {
		close(steps)
	}
	interrupted := ctx.Err()
	return errors.Join(killers.Wait(), interrupted)
}
