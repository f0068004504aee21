package lane_test

import (
	"cmp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/boomgate/boomgate/agent/internal/gatetest"
	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/internal/ids"
	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/pass"
	"github.com/boomgate/boomgate/internal/parking/plate"
	"github.com/boomgate/boomgate/internal/parking/stay"
)

var nights = []config.Stretch{gatetest.Must(config.Hours("20:00-06:00").Stretch())}

// grant plays a script's events of rights, and reports whether the verb was one:
//
//	pass:A1+B2/FROM/UNTIL   a pass for one space, between two times from now; by default a month each way
//	spaces:A1/2  nights:A1  its spaces, or hours of 20:00 to 06:00
//	block:A1  unblock:A1  validate:A1/1h  imported:A1/AGE
func (y *yard) grant(verb string, parts []string) bool {
	p := plate.Plate(parts[0])
	after := func(text, usual string) time.Time {
		return y.world.Now.Add(gatetest.Must(time.ParseDuration(cmp.Or(text, usual))))
	}
	switch verb {
	case "pass":
		held := &pass.Pass{Terms: pass.Terms{ID: ids.New(), Spaces: 1, Swap: pass.UsualSwap, Periods: []pass.Span{{From: after(parts[1], "-720h"), Until: after(parts[2], "720h")}}}}
		for text := range strings.SplitSeq(parts[0], "+") {
			held.Plates, y.passes[plate.Plate(text)] = append(held.Plates, plate.Plate(text)), held
		}
	case "spaces":
		y.passes[p].Spaces = int(parts[1][0] - '0')
	case "nights":
		y.passes[p].Hours, y.passes[p].TimeZone = nights, "Asia/Shanghai"
	case "block", "unblock":
		y.blocked[p] = verb == "block"
	case "validate":
		free := gatetest.Must(time.ParseDuration(parts[1]))
		y.land(gatetest.Visit{ID: y.latest(p).ID, Plate: p}.Fact(y.world.Now, fact.Validated{Offer: "free-" + parts[1], Time: free}))
	case "imported":
		header := fact.Header{ID: ids.New(), Stay: ids.New(), At: after("-"+parts[1], "")}
		y.land(gatetest.Must(fact.New(header, fact.Entered{Tariff: gatetest.Standard.Hash, Currency: "CNY", Imported: true}, fact.Personal{Plate: p})))
	default:
		return false
	}
	return true
}

func (y *yard) cover(of stay.Stay) *pass.Cover {
	held := y.passes[of.Plate]
	if held == nil {
		return nil
	}
	var others []stay.Stay
	for id, facts := range y.facts {
		if other := stay.Fold(id, facts); slices.Contains(held.Plates, other.Plate) {
			others = append(others, other)
		}
	}
	return of.CoverFrom(*held, others)
}

func TestPassesAtAnExit(t *testing.T) {
	scenarios{
		"covered": `
			pass:A1 parked:A1 A+ read:A1 through => exited:pass pulse passed
			books A1 = charged/0 covered/1000 pass`,
		"expired mid-stay": `
			pass:A1/-9h/-30m parked:A1/5h A+ read:A1 => waiting:500
			pass = ended
			pay: 1s => exited:paid pulse
			books A1 = charged/500 covered/2000 pass`,
		"begun mid-stay":    `pass:A1/-30m parked:A1/150m A+ read:A1 => waiting:1000`,
		"expired before":    `pass:A1/-9h/-2h parked:A1 A+ read:A1 => waiting:1000`,
		"outside its hours": `pass:A1 nights:A1 parked:A1/12h A+ read:A1 => waiting:5500`,
		"renewed while it waits": `
			pass:A1/-9h/-2h parked:A1 A+ read:A1 => waiting:1000
			pass:A1 1s => exited:pass pulse`,
		"the first of two": `pass:A1+B2 parked:A1/3h parked:B2 A+ read:A1 => exited:pass pulse`,
		"the second of two pays, but for the swap": `
			pass:A1+B2 parked:A1/3h parked:B2/70m A+ read:B2 => waiting:500
			pass = in_use`,
		"and only until a space frees": `
			pass:A1+B2 parked:A1/3h parked:B2/70m left:A1 later:5h A+ read:B2 => waiting:500
			pass = good`,
		"or the first has gone stale": `
			pass:A1+B2 parked:A1/340h parked:B2/5h A+ read:B2 => waiting:500
			pass = good`,
		"a stale stay takes no space":  `pass:A1+B2 parked:A1/400h parked:B2/5h A+ read:B2 => exited:pass pulse`,
		"nor from a car with no entry": `pass:A1+B2 parked:A1/400h A+ read:B2 => exited:pass pulse`,
		"a swap":                       `pass:A1+B2 parked:A1/3h parked:B2/10m left:A1 later:5h A+ read:B2 => exited:pass pulse`,
		"two spaces":                   `pass:A1+B2+C3 spaces:A1/2 parked:A1/3h parked:B2 A+ read:B2 => exited:pass pulse`,
		"with no entry": `
			pass:A1 A+ read:A1 read:A1 through read:A1 => exited:pass pulse passed
			books A1 = charged/0 covered/0 pass`,
		"with no entry, and no good pass": `
			pass:A1/-9h/-2h A+ read:A1 1m
			shows = A1 no_entry`,
		"with no entry, and its space taken": `
			pass:A1+B2 parked:B2 A+ read:A1 1m
			shows = A1 no_entry`,
		"blocked, and paid":  `block:A1 paid:A1 A+ read:A1 => exited:paid pulse`,
		"blocked, and owing": `block:A1 parked:A1 A+ read:A1 pay: 1s => waiting:1000 exited:paid pulse`,
		"imported":           `imported:A1/150m A+ read:A1 pay: 1s => waiting:1500 exited:paid pulse`,
		"imported on a pass": `pass:A1 imported:A1/99h A+ read:A1 => exited:pass pulse`,
		"validated while it waits": `
			parked:A1 A+ read:A1 validate:A1/1h 1s => waiting:1000
			owes = 500
			validate:A1/30m 1s => exited:free pulse`,
	}.run(t, config.Exit, "", bothLoops)
}

func TestAPassThatBecomesGoodCoversAFlatFee(t *testing.T) {
	scenarios{
		"granted while the fee is frozen": `
			A+ read:A1 2m => entered waiting:3000
			pass:A1/0s 1s => exited:pass pulse
			books A1 = charged/0 covered/3000 pass`,
		"its space comes free": `
			pass:A1+B2 parked:B2 A+ read:A1 2m => entered waiting:3000
			left:B2 1s => exited:pass pulse`,
		"but not one that has ended": `pass:A1/-9h/-2h A+ read:A1 2m => entered waiting:3000`,
	}.run(t, config.Exit, "flat_fee = \"30.00\"\nwhen_no_entry = \"flat_fee\"", bothLoops)
}

func TestMisreadPlatesOfPasses(t *testing.T) {
	scenarios{
		"at the exit": `parked:KLM481 A+ read:KLM4B1 => exited:pass pulse`,
		"at the entry, which staff can undo": `
			parked:KLM4B1 A+ read:KLM481 through => exited:pass pulse passed
			stays KLM4B1 = pass/passed/near
			unmatch:KLM4B1
			stays KLM4B1 = inside/assumed`,
		"at the entry, with some of the fee left to pay": `
			pass:KLM481/-9h/-30m parked:KLM4B1 A+ read:KLM481 1s => corrected waiting:500
			pay: 1s => exited:paid pulse
			stays KLM481 = paid/unconfirmed`,
		"at both, which only staff may say": `
			parked:KLM4B1 A+ read:KLM4B1 1m => waiting:1000
			name:KLM481 read:KLM4B1 1s => corrected exited:pass pulse
			stays KLM481 = pass/unconfirmed
			stays KLM4B1 =`,
		"a look-alike pays while the pass's own car is inside": `
			parked:KLM481 parked:KLM4B1 A+ read:KLM4B1 => waiting:1000`,
		"staff name a pass's car that is nothing like the one read": `
			parked:ZTE907 A+ read:ZTE907 name:KLM481 => waiting:1000 exited:pass pulse
			stays ZTE907 = inside/assumed`,
	}.run(t, config.Exit, "", "pass:KLM481 "+bothLoops)
}

func TestPassesAtAnEntry(t *testing.T) {
	scenarios{
		"at a full lot": `
			pass:A1 full A+ read:A1 => entered pulse
			pass = good`,
		"but not the extra car": `
			pass:A1+B2 parked:A1 full A+ read:B2 3s
			shows = B2 full
			left:A1 1s => entered pulse`,
		"unless the other's stay is stale": `pass:A1+B2 parked:A1/400h full A+ read:B2 => entered pulse`,
		"nor outside its hours": `
			pass:A1 nights:A1 full A+ read:A1
			pass = off_hours`,
		"nor during a fire":         `pass:A1 fire A+ read:A1 3s`,
		"the extra car, with room":  `pass:A1+B2 parked:A1 A+ read:B2 => entered pulse`,
		"an expired one, with room": `pass:A1/-9h/-2h A+ read:A1 => entered pulse`,
		"soft anti-passback": `
			pass:A1 parked:A1/100h A+ read:A1 through => entered pulse passed exited:missed
			stays A1 = inside/passed missed/not_seen`,
	}.run(t, config.Entry, "", bothLoops)
	scenarios{
		"is refused until it is reset": `
			parked:A1 A+ read:A1 3s read:A1 => refused:passback
			shows = A1 passback
			left:A1 1s => entered pulse`,
		"or staff open":         `parked:A1 A+ read:A1 open through => refused:passback entered opened:staff pulse passed exited:missed`,
		"spares a stale stay":   `parked:A1/400h A+ read:A1 => entered pulse`,
		"and a visitor":         `parked:B2 A+ read:B2 => entered pulse`,
		"and one just let in":   `A+ read:A1 restart A+ B- read:A1 => entered pulse opened:read_again pulse`,
		"and one that reversed": `A+ read:A1 1s A- 40s A+ read:A1 => entered pulse backed_out entered pulse`,
	}.run(t, config.Entry, `passback = "hard"`, "pass:A1 "+bothLoops)
}

func TestTheBlocklist(t *testing.T) {
	scenarios{
		"refuses, and records that once": `
			A+ read:KLM481 3s read:KLM481 button => refused:blocked
			shows = KLM481 blocked`,
		"outranks a pass":             `pass:KLM481 A+ read:KLM481 => refused:blocked`,
		"but not an emergency plate":  `block:WJ1 A+ read:WJ1 => entered pulse`,
		"ends while the car waits":    `A+ read:KLM481 unblock:KLM481 1s => refused:blocked entered pulse`,
		"gives way to staff":          `A+ read:KLM481 open => refused:blocked entered opened:staff pulse`,
		"and to no remedy":            `A+ read:KLM481 read: 9m => refused:blocked`,
		"holds if the camera slips":   `A+ read:KLM481 read:KLM4B1 3s => refused:blocked`,
		"also with no loop":           `A? B? read:KLM481 2s read:KLM4B1 3s => refused:blocked`,
		"yields to a surer read":      `A+ read:KLM481//0.6 read:KLM4B1//0.9 => refused:blocked entered pulse`,
		"keeps out no car behind":     `A+ read:KLM481 read:ZTE907 A- 2s A+ 1s => refused:blocked entered pulse`,
		"nor a later one, unreadable": `A? B? read:KLM481 1m button => refused:blocked entered pulse`,
	}.run(t, config.Entry, `emergency_plates = ["WJ*"]`, "block:KLM481 "+bothLoops)
}
