package lane_test

import (
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/agent/internal/gatetest"
	"github.com/boomgate/boomgate/agent/internal/lane"
	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/internal/parking/fact"
)

func TestAnExitHeldOpen(t *testing.T) {
	scenarios{
		"lets the waiting car go, and the next ones": `parked:B2 read:A1 => waiting:1000
			hold:1h => held exited:held pulse
			read:B2 => exited:held pulse
			read:ZZ999 => exited:held pulse
			stays A1 = held/assumed`,
		"ends at its time": `hold:1m => held pulse
			1m read:A1 => waiting:1000`,
		"ends when told": `hold:1h => held pulse
			hold:off => held
			hold:off read:A1 => waiting:1000`,
		"is not lengthened by a clock that is set back": `hold:1m => held pulse
			rewind:20m 1m read:A1 => waiting:1000`,
		"keeps a paid car's own reason": `pay:A1 hold:1h => held pulse
			read:A1 => exited:paid pulse`,
		"moves nothing after a restart, until a car comes": `restart A+ resume:1h 20s =>
			A- 1s read:A1 => exited:held pulse`,
		"is asked for again only if its arm is down": `relay:off hold:1h => held pulse
			relay hold:1h => held pulse
			hold:1h =>
			reset hold:1h => held pulse`,
		"lifts again for a car on which a reset let the arm fall": `A- B- hold:1h => held pulse
			A+ read:A1 => exited:held pulse
			reset 40s read:A1 => opened:read_again pulse`,
		"queues no car, and raises no alarm for one unread": `A- B- parked:B2 hold:1h => held pulse
			A+ read:A1 read:B2 => exited:held pulse exited:held pulse
			through A+ through => passed passed
			B+ 1s B- 1s => crossed
			troubles =`,
	}.run(t, config.Exit, "", "parked:A1")
}

func TestAnEntryHeldOpen(t *testing.T) {
	scenarios{
		"records even the cars that it would refuse": `full block:A1 read:A1 => entered pulse`,
		"is suspended by a fire": `fire read:A1 =>
			shows = A1 closed
			fire:off read:B2 => entered pulse`,
	}.run(t, config.Entry, "", "hold:1h => held pulse")
}

func TestAFireDoesNotDropASharedArmThatIsHeld(t *testing.T) {
	y := newYard(t, config.Entry)
	y.play(`shared hold:1h other.hold:1h => held pulse other.held
		fire 1s`)
	if !y.HeldUp || !y.opposite.HeldUp {
		t.Errorf("the arm is held for the entry: %v, and for the exit: %v", y.HeldUp, y.opposite.HeldUp)
	}
}

func TestACarUnseenInAHeldLaneIsNoTailgater(t *testing.T) {
	y := newYard(t, config.Exit)
	y.play("B- 1s hold:1h B+ 1s B- 1s => held pulse crossed")
	if got := y.facts[uuid.Nil]; got[len(got)-1].Body != (fact.Crossed{Lane: "one", Held: true}) {
		t.Errorf("it recorded %+v", got)
	}
}

func TestAnEntryTimeFromStaff(t *testing.T) {
	scenarios{
		"prices the stay, and can be put right until it is paid": `read:A1 since:90m => entered
			1s => waiting:1000
			since:150m 1s => undone entered waiting:1500
			pay since:30m => has_entry
			1s => exited:paid pulse
			stays A1 = paid/assumed`,
		"stands once part of its fee is waived": `read:A1 since:90m 1s => entered waiting:1000
			waive since:30m => has_entry`,
		"gives an unread car a code": `read: since:30m 1s => entered waiting:500
			shows = CODE unpaid`,
		"gives way to the car's real entry": `parked:XY789 read:A1 since:30m 1s => entered waiting:500
			name:XY789 => undone waiting:1000
			stays A1 =`,
		"is not for a car with an entry, or for none": `since:30m => has_entry
			parked:A1 read:A1 since:30m => waiting:1000 has_entry`,
		"cannot lie before the plate's last exit": `parked:A1 left:A1 later:1h read:A1 since:2h => left_since
			since:30m 1s => entered waiting:500
			since:2h => left_since`,
	}.run(t, config.Exit, "", "")
}

func TestNamingACarAndSeeingToALaneAreRecorded(t *testing.T) {
	y := newYard(t, config.Exit)
	y.do(lane.Help{})
	for input, want := range map[lane.Input]fact.Body{
		lane.Acknowledge{By: "Ann"}: fact.Acknowledged{Lane: "one"}, lane.Identify{Plate: "A1", By: "Ann"}: fact.Identified{Lane: "one"},
	} {
		if got := y.do(input).Record; len(got) != 1 || got[0].Body != want || got[0].Personal.By != "Ann" {
			t.Errorf("%+v recorded %+v", input, got)
		}
	}
	if again := y.do(lane.Acknowledge{By: "Ann"}).Record; len(again) > 0 {
		t.Errorf("with nothing to see to, it recorded %+v", again)
	}
}

// supervise plays the events of holds, entry times and waivers.
func (y *yard) supervise(verb, length string) (got []string, known bool) {
	d, err := time.ParseDuration(length)
	hold := lane.Hold{Until: y.world.Now.Add(d), By: "Sam"}
	switch {
	case verb == "hold" && err != nil:
		return describe(y.do(lane.Hold{})), true
	case verb == "hold":
		return describe(y.do(hold)), true
	case verb == "resume":
		return describe(y.do(lane.Resume{Hold: hold, Since: y.world.Now})), true
	case verb == "since":
		return describe(y.do(lane.Backdate{Entered: y.world.Now.Add(-d)})), true
	case verb == "reset":
		return describe(y.do(lane.BoardReset{})), true
	case verb == "waive":
		y.land(gatetest.Visit{ID: y.Car.Stay, Plate: y.Car.Plate}.Fact(y.world.Now, fact.Waived{Amount: 100, Currency: "CNY"}))
		return nil, true
	case verb == "rewind":
		y.world.Now = y.world.Now.Add(-d)
		return nil, true
	}
	return nil, false
}
