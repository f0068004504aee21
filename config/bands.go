package config

import (
	"fmt"
	"slices"
)

// placed is a stretch and where it is written.
type placed struct {
	Stretch
	band string
	at   key
}

func (l *Lot) checkBands(r *report, at key, t Tariff, shares *int64) {
	var stretches []placed
	names, sound := claims{}, true
	for i, band := range t.Bands {
		at := at.dot("band").item(i)
		checkName(r, at.dot("name"), band.Name)
		names.claim(r, at.dot("name"), fmt.Sprintf("the name %.70q", band.Name))
		l.checkOptionalPrice(r, at.dot("fee"), band.Fee)
		l.checkOptionalPrice(r, at.dot("cap"), band.Cap)
		if r.has(at.dot("steps")) {
			l.checkSteps(r, at.dot("steps"), band.Steps, shares)
		} else if band.Fee == "" && len(t.Steps) == 0 {
			r.add(at.dot("steps"), `is required, or a fee, since the tariff has no steps to fall back on; for a free band write fee = "0"`)
		}
		if len(band.Hours) == 0 || len(band.Hours) > maxBands {
			r.add(at.dot("hours"), "a band has 1 to %d stretches of time", maxBands)
			return
		}
		for j, hours := range band.Hours {
			stretch, err := hours.Stretch()
			r.check(at.dot("hours").item(j), err)
			sound = sound && err == nil
			stretches = append(stretches, placed{stretch, band.Name, at.dot("hours").item(j)})
		}
	}
	if sound && len(stretches) > 0 {
		checkCover(r, at.dot("band"), stretches, len(t.Steps) > 0)
	}
}

// checkCover looks at every kind of day, after every kind that can come before it, since a night runs on from its eve.
func checkCover(r *report, at key, stretches []placed, gapsPriced bool) {
	edges := []int{0, minutesInDay}
	for _, s := range stretches {
		edges = append(edges, s.From, s.To)
	}
	slices.Sort(edges)
	edges = slices.Compact(edges)
	holidays := slices.ContainsFunc(stretches, func(s placed) bool { return s.NamesHolidays() })
	for _, days := range dayPairs(holidays) {
		for i, minute := range edges[:len(edges)-1] {
			covering := slices.DeleteFunc(slices.Clone(stretches), func(s placed) bool { return !s.Covers(days[0], days[1], minute) })
			if len(covering) == 1 || len(covering) == 0 && gapsPriced {
				continue
			}
			when := fmt.Sprintf("%s %s-%s", dayNames[days[1]], clockText(minute), clockText(edges[i+1]))
			if slices.Contains(days[:], Holiday) {
				when += ", after a " + dayNames[days[0]]
			}
			if len(covering) == 0 {
				r.add(at, "no band covers %s; add one, or give the tariff steps for the time in between", when)
			} else {
				r.add(covering[1].at, "band %.70q overlaps band %.70q on %s", covering[1].band, covering[0].band, when)
			}
		}
	}
}

// dayPairs lists each day with its eve, from Monday.
func dayPairs(holidays bool) (pairs [][2]Day) {
	for day := range Holiday {
		pairs = append(pairs, [2]Day{day, (day + 1) % Holiday})
	}
	for day := Day(0); holidays && day <= Holiday; day++ {
		pairs = append(pairs, [2]Day{day, Holiday}, [2]Day{Holiday, day})
	}
	return pairs
}

func clockText(minute int) string { return fmt.Sprintf("%02d:%02d", minute/60, minute%60) }
