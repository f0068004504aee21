package lane_test

import (
	"cmp"
	"testing"
	"time"

	"github.com/boomgate/boomgate/agent/internal/gatetest"
	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/internal/parking/pass"
	"github.com/boomgate/boomgate/internal/parking/plate"
)

// book plays a script's events of bookings, and reports whether the verb was one:
//
//	book:A1/FROM/UNTIL   a bay between two times from now, and for half an hour before; by default two hours each way
//	cancel:A1/WHEN       withdraws the latest booking
func (y *yard) book(verb string, parts []string) bool {
	after := func(text, usual string) time.Time {
		return y.world.Now.Add(gatetest.Must(time.ParseDuration(cmp.Or(text, usual))))
	}
	switch verb {
	case "book":
		y.bays = append(y.bays, gatetest.Bay(plate.Plate(parts[0]), after(parts[1], "-2h"), after(parts[2], "2h")))
	case "cancel":
		y.bays[len(y.bays)-1].Withdrawn = after(parts[1], "0s")
	default:
		return false
	}
	return true
}

func (y *yard) baysOf(p plate.Plate, after time.Time) pass.Bays {
	var own []pass.Bay
	for _, b := range y.bays {
		if b.Plate == p && b.Until.After(after) {
			own = append(own, b)
		}
	}
	return pass.InForce(own)
}

func TestBookingsAtAFullLot(t *testing.T) {
	scenarios{
		"on time": `
			book:A1 A+ read:A1 => entered pulse
			booking = good`,
		"half an hour early": `book:A1/30m A+ read:A1 => entered pulse`,
		"earlier still, it waits": `
			book:A1/31m A+ read:A1 50s
			shows = A1 full
			booking = upcoming
			10s => entered pulse`,
		"in its last minute": `book:A1/-2h/1m A+ read:A1 => entered pulse`,
		"too late": `
			book:A1/-2h/0s A+ read:A1 3s
			booking = ended`,
		"cancelled": `
			book:A1 cancel:A1 A+ read:A1 3s
			booking = cancelled`,
		"cancelled, by a clock that is ahead": `book:A1 cancel:A1/5m A+ read:A1 3s`,
		"cancelled, and booked again":         `book:A1 cancel:A1 book:A1 A+ read:A1 => entered pulse`,
		"next week's is not mentioned": `
			book:A1/168h/170h A+ read:A1 3s
			booking =`,
		"heard of while it waits":    `A+ read:A1 3s book:A1 1s => entered pulse`,
		"back after leaving":         `book:A1 parked:A1 left:A1 later:10m A+ read:A1 => entered pulse`,
		"another car":                `book:A1 A+ read:ZTE907 3s`,
		"blocked":                    `book:A1 block:A1 A+ read:A1 => refused:blocked`,
		"during a fire":              `book:A1 fire A+ read:A1 3s`,
		"its pass's space is in use": `book:B2 pass:A1+B2 parked:A1 A+ read:B2 => entered pulse`,
		"hard anti-passback":         `book:A1 pass:A1 parked:A1 A+ read:A1 => entered pulse`,
		"a look-alike enters under its own plate": `
			book:KLM481 A+ read:KLM4B1//0.5 => entered pulse
			booking =
			twin = KLM481
			read:KLM481//0.9 => corrected
			booking = good
			twin =`,
		"but not once the booked car is in": `book:KLM481 parked:KLM481 A+ read:KLM4B1 3s`,
		"named by staff": `
			book:KLM481 A+ read:ZTE907 name:KLM481 => entered pulse
			booking = good`,
	}.run(t, config.Entry, `passback = "hard"`, "full "+bothLoops)
}

func TestBookingsAtAnExit(t *testing.T) {
	scenarios{
		"within its slot": `book:A1 parked:A1 A+ read:A1 => exited:pass pulse`,
		"an overstay": `
			book:A1/-5h/-70m parked:A1/5h A+ read:A1 => waiting:1000
			booking = ended
			pay: 1s => exited:paid pulse`,
		"inside before it began":   `book:A1/-1h parked:A1/140m A+ read:A1 => waiting:500`,
		"gone before it begins":    `book:A1/1h parked:A1 A+ read:A1 => waiting:1000`,
		"come after it ended":      `book:A1/-5h/-2h parked:A1 A+ read:A1 => waiting:1000`,
		"cancelled while inside":   `book:A1/-5h parked:A1/5h cancel:A1/-30m A+ read:A1 => waiting:500`,
		"cancelled before it came": `book:A1 cancel:A1/-3h parked:A1 A+ read:A1 => waiting:1000`,
		"two slots in a row":       `book:A1/-5h/-2h book:A1/-2h/1h parked:A1/5h A+ read:A1 => exited:pass pulse`,
		"its pass takes over":      `book:A1/-5h/-2h pass:A1/-2h parked:A1/5h A+ read:A1 => exited:pass pulse`,
		"heard of while it waits":  `parked:A1 A+ read:A1 book:A1 1s => waiting:1000 exited:pass pulse`,
		"blocked":                  `book:A1 block:A1 parked:A1 A+ read:A1 => exited:pass pulse`,
		"with no entry":            `book:A1 A+ read:A1 => exited:pass pulse`,
		"with no entry, too late": `
			book:A1/-5h/-2h A+ read:A1 1m
			shows = A1 no_entry`,
		"misread at the exit":  `book:KLM481 parked:KLM481 A+ read:KLM4B1 => exited:pass pulse`,
		"misread at the entry": `book:KLM481 parked:KLM4B1 A+ read:KLM481 => exited:pass pulse`,
		"misread at the entry, and overstayed": `
			book:KLM481/-5h/-30m parked:KLM4B1/5h A+ read:KLM481 => corrected waiting:500`,
		"misread at both, which only staff may say": `
			book:KLM481 parked:KLM4B1 A+ read:KLM4B1 1m => waiting:1000
			name:KLM481 1s => corrected exited:pass pulse
			stays KLM4B1 =`,
	}.run(t, config.Exit, "", bothLoops)
	scenarios{
		"a flat fee falls away": `A+ read:A1 2m book:A1/30m 1s => entered waiting:3000 exited:pass pulse`,
	}.run(t, config.Exit, "flat_fee = \"30.00\"\nwhen_no_entry = \"flat_fee\"", bothLoops)
}
