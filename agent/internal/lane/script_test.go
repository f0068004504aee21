package lane_test

import (
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/boomgate/boomgate/agent/internal/gatetest"
	"github.com/boomgate/boomgate/agent/internal/lane"
	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/plate"
)

// scenarios are scripts by name. Each line of a script is events, and after "=>" all that they lead to:
//
//	A+ A- A? B+ B- B?   the arming and the safety loop: occupied, clear, not heard from
//	read:PLATE          or read:PLATE/TRACK/CONFIDENCE; with no plate, a car that could not be read
//	leaving:PLATE       the camera sees it reverse away
//	parked:PLATE        a car that owes 10.00, or parked:PLATE/AGE; pay:PLATE pays, and paid:PLATE is both
//	3s                  time passes; later:5h passes it at a stroke
//	hold:1h hold:off    a supervisor holds the lane open, or ends that; since:90m gives the waiting car an entry time
//	through             the car on A drives over B and away
//	other.EVENT         an event in the lane that shares the arm
//
// A line may instead check "stays PLATE = ...", "books PLATE = ...", "shows", "owes", "pass", "booking", "twin" or "troubles".
type scenarios map[string]string

// run plays each script in a new lane, after a first line that they share.
func (all scenarios) run(t *testing.T, direction config.Direction, lotKeys, first string) {
	t.Helper()
	for name, script := range all {
		t.Run(name, func(t *testing.T) {
			y := newYard(t, direction)
			y.useLotKeys(lotKeys)
			y.play(first + "\n" + script)
		})
	}
}

var inputs = map[string]lane.Input{
	"A+": loopOn, "A-": loopOff, "A?": lane.Arming(lane.NoLoop),
	"B+": lane.Safety(lane.Occupied), "B-": lane.Safety(lane.Clear), "B?": lane.Safety(lane.NoLoop),
	"up+": lane.UpLimit(lane.Pressed), "up-": lane.UpLimit(lane.Released),
	"down+": lane.DownLimit(lane.Pressed), "down-": lane.DownLimit(lane.Released),
	"open": lane.Open{Reason: "asked"}, "button": lane.CodeButton{}, "help": lane.Help{}, "acknowledge": lane.Acknowledge{},
}

func (y *yard) play(script string) {
	y.t.Helper()
	for line := range strings.Lines(script) {
		var got []string
		events, want, _ := strings.Cut(line, "=>")
		if subject, value, isCheck := strings.Cut(line, " ="); isCheck && want == "" {
			got, want = y.inspect(strings.Fields(subject)), value
		} else {
			got = y.happen(events)
		}
		if got := strings.Join(got, " "); got != strings.TrimSpace(want) {
			y.t.Fatalf("%s\ngave %q", strings.TrimSpace(line), got)
		}
	}
}

func (y *yard) happen(events string) (got []string) {
	for event := range strings.FieldsSeq(events) {
		if input, known := inputs[event]; known {
			got = append(got, describe(y.do(input))...)
		} else if d, err := time.ParseDuration(event); err == nil {
			got = append(got, y.wait(d)...)
		} else if theirs, isOther := strings.CutPrefix(event, "other."); isOther {
			got = append(got, ofOther(y.opposite.happen(theirs))...)
		} else {
			verb, object, _ := strings.Cut(event, ":")
			got = append(got, y.act(verb, strings.Split(object+"//", "/"))...)
		}
	}
	return got
}

func ofOther(words []string) []string {
	for i := range words {
		words[i] = "other." + words[i]
	}
	return words
}

func (y *yard) wait(d time.Duration) (got []string) {
	for range d / tick {
		y.pass(tick)
		if got = append(got, describe(y.do(look))...); y.opposite != nil {
			got = append(got, ofOther(describe(y.opposite.do(look)))...)
		}
	}
	return got
}

func (y *yard) act(verb string, parts []string) []string {
	p := plate.Plate(parts[0])
	switch verb {
	case "read", "leaving":
		confidence, _ := strconv.ParseFloat(parts[2], 64)
		return describe(y.do(lane.Read{Plate: p, Text: string(p), Track: parts[1], Confidence: confidence, Leaving: verb == "leaving"}))
	case "name":
		return describe(y.do(lane.Identify{Plate: p}))
	case "through":
		return y.happen("B+ 1s A- 1s B- 1s")
	case "parked":
		age, err := time.ParseDuration(parts[1])
		if err != nil {
			age = 90 * time.Minute
		}
		y.parked(p, age)
	case "pay":
		if p == "" {
			p = y.Car.Plate
		}
		y.pay(gatetest.Visit{ID: y.latest(p).ID, Plate: p}, y.latest(p).Due(y.world.Now))
	case "paid":
		y.pay(y.parked(p, 90*time.Minute), 1000)
	case "left":
		y.land(gatetest.Visit{ID: y.latest(p).ID, Plate: p}.Exited(y.world.Now))
	case "unmatch":
		y.land(gatetest.Visit{ID: y.latest(p).ID, Plate: p}.Fact(y.world.Now, fact.Undone{Of: y.latest(p).Exit.Fact}))
	case "later":
		y.pass(gatetest.Must(time.ParseDuration(parts[0])))
	default:
		if got, known := y.supervise(verb, parts[0]); known {
			return got
		}
		if !y.grant(verb, parts) && !y.book(verb, parts) {
			y.arrange(verb, parts[0] != "off")
		}
	}
	return nil
}

func (y *yard) arrange(setting string, on bool) {
	switch setting {
	case "fire":
		y.world.Fire = on
	case "full":
		y.world.Full = on
	case "offline":
		y.world.Offline = on
	case "relay":
		y.arm = map[bool]lane.Arm{true: lane.Lifted, false: lane.Failed}[on]
	case "counting":
		y.countsPulses = on
		y.restart()
	case "restart":
		y.restart()
	case "shared":
		y.opposite = &yard{t: y.t, world: y.world, facts: y.facts, passes: y.passes, arm: lane.Lifted, opposite: y}
		wiring := defaultWiring
		wiring.ID, wiring.Direction = "two", config.Exit
		y.opposite.State = lane.New("north", wiring)
	default:
		y.t.Fatalf("the script has an unknown event, %q", setting)
	}
}

func (y *yard) inspect(subject []string) (got []string) {
	switch subject[0] {
	case "stays":
		for _, s := range y.stays(plate.Plate(subject[1])) {
			switch {
			case s.Exit == nil:
				got = append(got, "inside/"+string(s.Entry.Proof))
			case s.Exit.Review > 0:
				got = append(got, fmt.Sprintf("review/%d", s.Exit.Review))
			default:
				got = append(got, strings.TrimSuffix(fmt.Sprintf("%s/%s/%s", s.Exit.Reason, s.Exit.Proof, s.Exit.Match), "/"))
			}
		}
	case "shows":
		shown := string(y.Car.Plate)
		if y.Car.Plate.CodeDigits() != "" {
			shown = "CODE"
		}
		got = strings.Fields(fmt.Sprint(shown, " ", y.Car.Verdict, " ", y.Car.Arm))
	case "books":
		exit := y.latest(plate.Plate(subject[1])).Exit
		if got = strings.Fields(fmt.Sprintf("charged/%d covered/%d", exit.Charged, exit.Covered)); exit.Pass == y.passes[plate.Plate(subject[1])].ID {
			got = append(got, "pass")
		}
	case "owes":
		got = append(got, fmt.Sprint(y.Car.Due))
	case "pass":
		got = append(got, string(y.Car.Pass))
	case "booking":
		got = append(got, string(y.Car.Booking.Standing))
	case "twin":
		got = append(got, string(y.Car.Twin.Plate))
	case "troubles":
		for field, stands := range reflect.ValueOf(y.Troubles).Fields() {
			if stands.Bool() {
				got = append(got, field.Name)
			}
		}
	default:
		y.t.Fatalf("the script has an unknown check, %q", subject)
	}
	return got
}
