package bench

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"time"

	"github.com/boomgate/boomgate/internal/sim/rig"
)

// consoleRequests is how often each page is timed.
const consoleRequests = 15

// ConsoleResult times the console's pages with a large ledger, and with a small one as the baseline.
type ConsoleResult struct {
	Stays         int     `json:"stays"`
	BaselineStays int     `json:"baseline_stays"`
	LedgerMB      float64 `json:"ledger_mb"`
	FillS         float64 `json:"fill_s"`
	// WorstP50 and Slowest are over all pages, with the large ledger.
	WorstP50 float64      `json:"worst_p50_ms"`
	Slowest  float64      `json:"slowest_ms"`
	Pages    []PageResult `json:"pages"`
}

type PageResult struct {
	Name     string    `json:"name"`
	Large    PageTimes `json:"large"`
	Baseline PageTimes `json:"baseline"`
}

type PageTimes struct {
	P50     float64 `json:"p50_ms"`
	Slowest float64 `json:"slowest_ms"`
	Rows    int     `json:"rows"`
}

func (r ConsoleResult) String() string {
	var text strings.Builder
	fmt.Fprintf(&text, "%d stays in %.0f MB, filled in %.0f s; the baseline has %d\n", r.Stays, r.LedgerMB, r.FillS, r.BaselineStays)
	fmt.Fprintf(&text, "%-34s %8s %8s %5s  %12s\n", "", "p50 ms", "slowest", "rows", "baseline p50")
	for _, p := range r.Pages {
		fmt.Fprintf(&text, "%-34s %8.1f %8.1f %5d  %12.1f\n", p.Name, p.Large.P50, p.Large.Slowest, p.Large.Rows, p.Baseline.P50)
	}
	fmt.Fprintf(&text, "the worst p50 is %.1f ms, and the slowest request %.1f ms", r.WorstP50, r.Slowest)
	return text.String()
}

// Console fills a lot by the production path, times its pages, multiplies its past up to a number of stays, and times them again.
func Console(ctx context.Context, setup Setup, stays int) (ConsoleResult, error) {
	r := ConsoleResult{Stays: stays, BaselineStays: seedStays}
	if stays < seedStays || stays > mostStays || stays%seedStays != 0 {
		return r, fmt.Errorf("--stays: it must be a multiple of %d, up to %d", seedStays, mostStays)
	}
	return inScratch(setup, func(scratch *rig.Scratch) (ConsoleResult, error) {
		cloud, err := setup.startCloud(ctx, scratch, "")
		if err != nil {
			return r, err
		}
		if err := seedLot(ctx, cloud); err != nil {
			return r, err
		}
		baseline, err := timePages(ctx, cloud.Cloud, 0)
		if err = errors.Join(err, cloud.Stop()); err != nil {
			return r, err
		}
		began, copies := time.Now(), stays/seedStays-1
		if r.LedgerMB, err = multiplyPast(ctx, scratch.Path("cloud/cloud-data/ledger.db"), copies); err != nil {
			return r, err
		}
		r.FillS = round(time.Since(began).Seconds())
		if cloud, err = setup.startCloud(ctx, scratch, ""); err != nil {
			return r, err
		}
		r.Pages, err = timePages(ctx, cloud.Cloud, copies)
		for i := range r.Pages {
			p := &r.Pages[i]
			p.Baseline = baseline[i].Large
			r.WorstP50, r.Slowest = max(r.WorstP50, p.Large.P50), max(r.Slowest, p.Large.Slowest)
		}
		return r, err
	})
}

// consolePage is a path under /console. It must show rows, unless it is meant to find nothing.
type consolePage struct {
	name, path string
	empty      bool
}

func consolePages(ctx context.Context, cloud rig.Cloud, copies int) ([]consolePage, error) {
	const lot = "/lots/central"
	today := time.Now().In(lotZone)
	date := func(daysAgo int) string { return today.AddDate(0, 0, -daysAgo).Format(time.DateOnly) }
	oldest := copies * copyStride
	// A deep page is among the very oldest. Its cursor is the one that paging all the way there would give.
	stays, staysErr := rig.Get[deepPage](ctx, cloud.Client, lot+"/stays?limit=100&to="+date(oldest))
	payments, paymentsErr := rig.Get[deepPage](ctx, cloud.Client, lot+"/payments?limit=100&to="+date(oldest))
	if err := errors.Join(staysErr, paymentsErr); err != nil || stays.Next == "" || payments.Next == "" {
		return nil, errors.Join(errors.New("cannot find the oldest stays and payments"), err)
	}
	plate := func(text string) string { return lot + "/stays?plate=" + url.QueryEscape(text) }
	return []consolePage{
		{name: "stays", path: lot + "/stays"},
		{name: "stays, deep page", path: lot + "/stays?before=" + stays.Next},
		{name: "stays, the oldest days", path: lot + "/stays?from=" + date(oldest+1) + "&to=" + date(oldest)},
		{name: "stays, inside", path: lot + "/stays?state=inside"},
		{name: "stays, left", path: lot + "/stays?state=left"},
		{name: "stays, owing", path: lot + "/stays?state=owing"},
		{name: "stays, no entry (none has)", path: lot + "/stays?state=no_entry", empty: true},
		{name: "plate, whole, of one visit", path: plate(string(seedPlate(0)))},
		{name: "plate, whole, of a regular", path: plate(string(seedPlate(3 * seedInside)))},
		{name: "plate, a common part", path: plate("A")},
		{name: "plate, a rare part", path: plate(strings.TrimPrefix(string(seedPlate(1)), "川"))},
		{name: "plate, misread", path: plate(string(seedPlate(0)) + "1")},
		{name: "plate, unknown", path: plate("XW4471UU"), empty: true},
		{name: "plate, a part, left", path: plate("A") + "&state=left"},
		{name: "plate, a part, owing", path: plate("A") + "&state=owing"},
		{name: "one stay", path: lot + "/stays/" + stays.Stays[0].ID},
		{name: "payments", path: lot + "/payments"},
		{name: "payments, deep page", path: lot + "/payments?before=" + payments.Next},
		{name: "payments, by card (none is)", path: lot + "/payments?method=station_card", empty: true},
		{name: "exceptions, open", path: lot + "/exceptions"},
		{name: "exceptions, lapsed (none is)", path: lot + "/exceptions?state=lapsed", empty: true},
		{name: "exceptions of a quiet lot", path: "/lots/annex/exceptions?state=all", empty: true},
		{name: "exceptions of all lots", path: "/exceptions?state=all"},
		{name: "refunds", path: lot + "/refunds"},
		{name: "refunds, failed (none is)", path: lot + "/refunds?state=failed", empty: true},
		{name: "debts", path: lot + "/debts"},
		{name: "passes", path: lot + "/passes"},
		{name: "passes, the last holder", path: lot + fmt.Sprintf("/passes?q=Holder+%d", seedPasses-1)},
		{name: "blocklist", path: lot + "/blocklist"},
		{name: "report, a year by day", path: lot + "/reports?from=" + date(364) + "&to=" + date(0)},
		{name: "report, a year by month", path: lot + "/reports?by=month&from=" + date(364) + "&to=" + date(0)},
		{name: "notify pool", path: "/notify", empty: true},
	}, nil
}

type deepPage struct {
	Stays []struct{ ID string }
	Next  string
}

func timePages(ctx context.Context, cloud rig.Cloud, copies int) ([]PageResult, error) {
	pages, err := consolePages(ctx, cloud, copies)
	if err != nil {
		return nil, err
	}
	results, times := make([]PageResult, len(pages)), make([]samples, len(pages))
	// Taking the pages by turns keeps one from finding its own rows still in the database's cache.
	for range consoleRequests {
		for i, p := range pages {
			took, rows, err := timePage(ctx, cloud.Client, p.path)
			if err == nil && (rows == 0) != p.empty {
				err = fmt.Errorf("it shows %d rows", rows)
			}
			if err != nil {
				return nil, fmt.Errorf("the page %q: %w", p.name, err)
			}
			times[i] = append(times[i], took)
			results[i] = PageResult{Name: p.name, Large: PageTimes{times[i].ms(50), times[i].ms(100), rows}}
		}
	}
	return results, nil
}

var tableRow = regexp.MustCompile(`<tr[^>]*>\s*<td`)

func timePage(ctx context.Context, c rig.Client, path string) (took time.Duration, rows int, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, c.URL+"/console"+path, http.NoBody)
	if err != nil {
		return 0, 0, err
	}
	request.Header.Set("Authorization", "Bearer "+c.Token)
	began := time.Now()
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0, 0, err
	}
	defer response.Body.Close()
	page, err := io.ReadAll(response.Body)
	if took = time.Since(began); err == nil && response.StatusCode != http.StatusOK {
		err = fmt.Errorf("status %d", response.StatusCode)
	}
	return took, len(tableRow.FindAllIndex(page, -1)), err
}
