package bench

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/boomgate/boomgate/internal/sim/rig"
	"github.com/boomgate/boomgate/internal/sim/services"
)

const (
	buyers, slotsOnSale = 200, 10
	bayRows, bayColumns = 20, 25
	baysOnSale          = slotsOnSale * bayRows * bayColumns

	// The buyers stand behind a proxy on loopback, each with an address. The limits on a client are checked, but out of the way.
	reserveTables = "trusted_proxies = [\"127.0.0.1\"]\n" + rig.TestCheckout + "[pay_page]\nrequests_per_minute = 1000000\n"
	reserveKeys   = `bays = { hold_for = "%ds", max_per_client = 100 }`

	// Holds must lapse during the sale, but outlast a prompt payment. So on a slow machine they last as long as so many bare requests.
	shortestHoldS, requestsPerHold = 2, 20_000
)

// ReserveOptions choose the back end. The zero value is SQLite, with holds in the ledger.
type ReserveOptions struct {
	Postgres, Redis bool
	// KillRedis implies Redis, and kills it for good once half of the bays are sold.
	KillRedis bool
	// Replicas share the buyers. More than one implies Postgres, and brings Mosquitto.
	Replicas int
}

// ReserveResult is a sale, as its buyers saw it.
type ReserveResult struct {
	Ledger   string `json:"ledger"`
	Replicas int    `json:"replicas"`
	Holds    string `json:"holds"`
	Buyers   int    `json:"buyers"`
	Bays     int    `json:"bays"`
	HoldS    int    `json:"hold_s"`
	// Attempts are requests to hold bays that the buyer last saw free, and Held those that succeeded.
	Attempts int     `json:"attempts"`
	Held     int     `json:"held"`
	PerS     float64 `json:"per_s"`
	Seconds  float64 `json:"seconds"`
	P50      float64 `json:"p50_ms"`
	P99      float64 `json:"p99_ms"`
	// Sold counts the bays in the buyers' confirmations, and DoubleSold those that are in more than one.
	Sold       int `json:"sold"`
	DoubleSold int `json:"double_sold"`
	// SoldOnMaps is the cloud's own count.
	SoldOnMaps int `json:"sold_on_maps"`
	// Lapsed holds were never paid. Late ones were paid after they had lapsed, and got their bays or were TooLate.
	Lapsed   int `json:"lapsed"`
	Late     int `json:"late"`
	TooLate  int `json:"too_late"`
	Refunded int `json:"refunded"`
	// KilledAt is how many attempts had been made when Redis was killed.
	KilledAt int     `json:"redis_killed_at,omitempty"`
	CloudCPU float64 `json:"cloud_cpu_s"`
	// The baselines: the same buyers asking the same cloud for /healthz, and a bare one-Put bbolt commit.
	BarePerS  float64 `json:"bare_http_per_s"`
	CommitP50 float64 `json:"commit_p50_ms"`
}

func (r ReserveResult) String() string {
	return fmt.Sprintf(`%d buyers, %d bays, in %s with holds of %d s in %s; replicas: %d
  %d attempts in %.1f s: %.0f a second, and %d held  p50 %.1f ms  p99 %.1f ms  cloud's processor %.1f s
  bare HTTP %.0f a second  bare commit %.2f ms
  %d holds lapsed unpaid; %d were paid late, %d of them too late, and %d refunded
%d sold (%d on the maps), %d sold twice`,
		r.Buyers, r.Bays, r.Ledger, r.HoldS, r.Holds, r.Replicas, r.Attempts, r.Seconds, r.PerS, r.Held, r.P50, r.P99, r.CloudCPU, r.BarePerS, r.CommitP50,
		r.Lapsed, r.Late, r.TooLate, r.Refunded, r.Sold, r.SoldOnMaps, r.DoubleSold)
}

// Reserve has a crowd buy bays from the real cloud, by the drivers' own routes.
func Reserve(ctx context.Context, setup Setup, options ReserveOptions) (ReserveResult, error) {
	if err := checkReplicas(options.Replicas); err != nil {
		return ReserveResult{}, err
	}
	return inScratch(setup, func(scratch *rig.Scratch) (ReserveResult, error) {
		r := ReserveResult{Ledger: "sqlite", Holds: "ledger", Replicas: options.Replicas, Buyers: buyers, Bays: baysOnSale}
		s := &sale{midway: func() {}}
		tables, err := s.startServers(ctx, scratch, options, &r)
		if err != nil {
			return r, err
		}
		clouds, err := setup.startReplicas(ctx, scratch, options.Replicas, reserveTables+tables)
		if err != nil {
			return r, err
		}
		cloud := clouds.all[0]
		if err := r.takeBaselines(ctx, scratch, cloud.URL); err != nil {
			return r, err
		}
		r.HoldS = max(shortestHoldS, int(requestsPerHold/r.BarePerS))
		if err := s.open(ctx, cloud.Cloud, r.HoldS); err != nil {
			return r, err
		}
		before, beforeErr := clouds.cpu()
		err = s.run(ctx, clouds.urls()...)
		after, afterErr := clouds.cpu()
		if err := errors.Join(err, beforeErr, afterErr); err != nil {
			return r, err
		}
		r.CloudCPU = round((after - before).Seconds())
		if options.KillRedis && r.KilledAt == 0 {
			return r, errors.New("half of the bays were never sold, so Redis was not killed")
		}
		return r, s.audit(ctx, cloud.URL, &r)
	})
}

// startServers returns their tables for the cloud file.
func (s *sale) startServers(ctx context.Context, scratch *rig.Scratch, options ReserveOptions, r *ReserveResult) (tables string, err error) {
	tables = rig.EmbeddedBroker(rig.AnyPort)
	if options.Replicas > 1 {
		if _, tables, err = startMosquitto(ctx, scratch); err != nil {
			return "", err
		}
	}
	if options.Postgres || options.Replicas > 1 {
		_, database, err := startPostgres(ctx, scratch)
		if err != nil {
			return "", err
		}
		r.Ledger, tables = "postgres", tables+database
	}
	if options.Redis || options.KillRedis {
		server, err := services.StartRedis(ctx)
		if err != nil {
			return "", err
		}
		scratch.OnClose(server.Close)
		r.Holds, tables = "redis", tables+fmt.Sprintf("[holds]\nredis_url = %q\n", server.URL)
		if options.KillRedis {
			s.midway = func() { server.Kill(); r.KilledAt = s.attempts() }
		}
	}
	return tables, nil
}

func (s *sale) open(ctx context.Context, cloud rig.Cloud, holdS int) error {
	lot := rig.Lot{Keys: fmt.Sprintf(reserveKeys, holdS)}
	err := cloud.SetUp(ctx, lot)
	for day := 1; err == nil && day <= slotsOnSale; day++ {
		start := time.Now().AddDate(0, 0, day)
		var slot rig.Sale
		slot, err = cloud.PutOnSale(ctx, rig.Event{
			Lot: lot.Name(), Zone: "Arena", Plan: slices.Repeat([]string{strings.Repeat("s", bayColumns)}, bayRows),
			Start: start, End: start.Add(4 * time.Hour), Price: 2000,
		})
		s.slots = append(s.slots, slot.Path())
	}
	return err
}

func (r *ReserveResult) takeBaselines(ctx context.Context, scratch *rig.Scratch, url string) error {
	bare, err := openBare(scratch)
	commits := make(samples, 100)
	for i := 0; err == nil && i < len(commits); i++ {
		commits[i], err = bare.timeCommit()
	}
	if err != nil {
		return err
	}
	var answers atomic.Int64
	var crowd errgroup.Group
	began := time.Now()
	for range buyers {
		crowd.Go(func() error {
			for time.Since(began) < time.Second {
				if err := askHealth(ctx, url); err != nil {
					return err
				}
				answers.Add(1)
			}
			return nil
		})
	}
	err = crowd.Wait()
	r.CommitP50, r.BarePerS = commits.ms(50), rate(int(answers.Load()), time.Since(began))
	return err
}

func askHealth(ctx context.Context, url string) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodHead, url+"/healthz", nil)
	if err == nil {
		_, err = rig.Send[rig.Nothing](request)
	}
	return err
}

// audit counts from what the buyers were told, and then waits for the refunds that they are owed.
func (s *sale) audit(ctx context.Context, url string, r *ReserveResult) error {
	r.Attempts, r.Held, r.Late, r.Lapsed = len(s.times), s.held, s.late, s.held-len(s.paid)
	r.Seconds, r.PerS, r.P50, r.P99 = round(s.took.Seconds()), rate(r.Attempts, s.took), s.times.ms(50), s.times.ms(99)
	r.Sold, r.DoubleSold = countSold(s.paid)

	onlooker := rig.Buyer{URL: url}
	rig.Pause(ctx, time.Second) // A map may be half a second old.
	for _, slot := range s.slots {
		m, err := onlooker.Map(ctx, slot)
		if r.SoldOnMaps += m.Sold; err != nil {
			return err
		}
	}
	deadline := time.Now().Add(lostAfter)
	for _, b := range s.paid {
		if b.State == confirmed {
			continue
		}
		for r.TooLate++; b.Refunded < b.Paid && time.Now().Before(deadline); rig.Pause(ctx, 10*time.Millisecond) {
			var err error
			if b, err = onlooker.Reread(ctx, b); err != nil {
				return err
			}
		}
		if b.Paid > 0 && b.Refunded == b.Paid {
			r.Refunded++
		}
	}
	return ctx.Err()
}

const confirmed = "confirmed"

// countSold counts the bays that confirmations name, and those that more than one does.
func countSold(told []rig.Booking) (sold, doubleSold int) {
	type place struct{ slot, bay string }
	buyersOf := map[place]int{}
	for _, b := range told {
		if b.State != confirmed {
			continue
		}
		for _, pick := range b.Bays {
			at := place{b.Slot, pick.Bay}
			if buyersOf[at]++; buyersOf[at] == 2 {
				doubleSold++
			}
		}
	}
	return len(buyersOf), doubleSold
}
