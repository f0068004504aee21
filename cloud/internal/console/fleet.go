package console

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/boomgate/boomgate/cloud/internal/fleet"
	"github.com/boomgate/boomgate/cloud/internal/ledger"
	"github.com/boomgate/boomgate/internal/parking/alarm"
	"github.com/boomgate/boomgate/internal/version"
)

// gateRow is a gate of the fleet or, with no ID, a lot that has none.
type gateRow struct {
	fleet.GateView
	In     lot
	Alarms []ledger.Standing
}

func (g gateRow) offline() bool { return g.ID != "" && !g.Online }

func (g gateRow) alarmed() bool { return len(g.Alarms) > 0 }

func (g gateRow) critical() bool {
	return slices.ContainsFunc(g.Alarms, func(a ledger.Standing) bool { return a.Severity == alarm.Critical })
}

// factsInFlight is more than a gate has unsent as cars pass, which must not reorder the list.
const factsInFlight = 20

func (g gateRow) Backlogged() bool { return g.Status != nil && g.Status.Unsent > factsInFlight }

// Behind says that the gate does not run its lot's file.
func (g gateRow) Behind() bool { return g.Status != nil && g.Status.ConfigVersion != g.In.Version }

// ClockWrong is the cloud's verdict, since its file says how much is too much.
func (g gateRow) ClockWrong() bool {
	return slices.ContainsFunc(g.Alarms, func(a ledger.Standing) bool { return a.Code == alarm.Clock })
}

// Skew is how far the gate's clock is from the cloud's. Less than two seconds may be the network's delay, and counts as none.
func (g gateRow) Skew() time.Duration {
	if g.ClockSkew == nil || math.Abs(*g.ClockSkew) < 2 {
		return 0
	}
	return time.Duration(math.Round(math.Abs(*g.ClockSkew))) * time.Second
}

func (g gateRow) Fast() bool { return g.ClockSkew != nil && *g.ClockSkew > 0 }

// urgency is least for the worst.
func (g gateRow) urgency() int {
	return slices.Index([]bool{g.Online && g.critical(), g.offline() && g.Status != nil, g.alarmed(), g.Behind(), g.Backlogged(), g.offline(), true}, true)
}

// fleetFilters are the counts above the list. Each narrows it.
var fleetFilters = []struct {
	name, tone string
	matches    func(gateRow) bool
}{
	{"", "", func(gateRow) bool { return true }},
	{"offline", "bad", gateRow.offline},
	{"alarms", "bad", gateRow.alarmed},
	{"backlog", "wait", gateRow.Backlogged},
	{"behind", "wait", gateRow.Behind},
	{"clock", "wait", gateRow.ClockWrong},
}

type fleetCount struct {
	Filter, Tone string
	Gates        int
}

type fleetPage struct {
	Lots   int
	Counts []fleetCount
	// OtherAlarms counts those that are no gate's.
	OtherAlarms int
	Rows        []gateRow
	Pager       pager
}

// Program is the cloud's own version, to compare the gates' with.
func (fleetPage) Program() string { return version.String() }

func fleetView(v *visit) (page fleetPage, err error) {
	list, err := get[struct{ Gates []fleet.GateView }](v, "/gates", nil)
	if err != nil {
		return page, err
	}
	alarms, err := v.alarms()
	byGate := map[string][]ledger.Standing{}
	for _, a := range alarms {
		byGate[a.Gate] = append(byGate[a.Gate], a)
	}
	page.Lots, page.OtherAlarms = len(v.lots), len(byGate[""])
	rows := fleetRows(v.lots, list.Gates, byGate)
	shown := fleetFilters[0].matches
	for _, filter := range fleetFilters {
		count := fleetCount{Filter: filter.name}
		for _, g := range rows {
			if g.ID != "" && filter.matches(g) {
				count.Gates, count.Tone = count.Gates+1, filter.tone
			}
		}
		if page.Counts = append(page.Counts, count); filter.name == v.parameter("show") {
			shown = filter.matches
		}
	}
	page.Rows, page.Pager = paginate(v, slices.DeleteFunc(rows, func(g gateRow) bool {
		program := ""
		if g.Status != nil {
			program = g.Status.Version
		}
		return !shown(g) || !v.searchedFor(g.In.Name, g.In.ID, g.ID, program)
	}))
	return page, err
}

// fleetRows puts trouble first.
func fleetRows(all lots, gates []fleet.GateView, alarms map[string][]ledger.Standing) (rows []gateRow) {
	byLot := map[string][]fleet.GateView{}
	for _, g := range gates {
		byLot[g.Lot] = append(byLot[g.Lot], g)
	}
	for _, l := range all.sorted() {
		if len(byLot[l.ID]) == 0 {
			rows = append(rows, gateRow{In: l})
		}
		for _, g := range byLot[l.ID] {
			rows = append(rows, gateRow{g, l, alarms[g.ID]})
		}
	}
	slices.SortStableFunc(rows, func(a, b gateRow) int { return cmp.Compare(a.urgency(), b.urgency()) })
	return rows
}

// searchedFor reports whether any of a row's texts holds ?q=, in either case.
func (v *visit) searchedFor(texts ...string) bool {
	return strings.Contains(strings.ToLower(strings.Join(texts, "\n")), strings.ToLower(v.parameter("q")))
}
