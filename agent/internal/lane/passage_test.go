package lane_test

import (
	"testing"

	"github.com/boomgate/boomgate/config"
)

const bothLoops = "A- B- 1m"

func TestPassagesAtAnEntry(t *testing.T) {
	scenarios{
		"passed": `
			A+ read:A1 => entered pulse
			stays A1 = inside/unconfirmed
			2s through => passed
			1m
			stays A1 = inside/passed
			troubles =`,
		"passed, with loops further apart than the car is long": `
			A+ read:A1 => entered pulse
			2s A- 3s B+ 1s B- 1s => passed`,
		"read before the loop": `
			read:A1 => entered pulse
			3s A+ 8s through 1m => passed`,
		"backed out before the arm": `
			A+ read:A1 => entered pulse
			2s A- 6s => backed_out
			stays A1 =
			A+ read:A1 => entered pulse`,
		"backed out from under the arm": `
			A+ read:A1 => entered pulse
			2s B+ 1s B- 3s A- 6s => backed_out
			stays A1 =`,
		"backed out after a long stand": `
			A+ read:A1 => entered pulse
			2m A- 6s => backed_out`,
		"backed out, and the next car is on the loop at once": `
			A+ read:A1 => entered pulse
			2s A- 2s A+ read:B2 => entered
			4s => backed_out pulse
			through => passed
			stays A1 =
			stays B2 = inside/passed`,
		"backed out from under the arm, and the next car is on the loop at once": `
			A+ read:A1 2s B+ 1s B- 2s A- 2s => entered pulse
			A+ read:B2 4s => entered backed_out pulse`,
		"shuffled back and forth": `
			A+ read:A1 => entered pulse
			2s A- 2s A+ 10s through => passed`,
		"shuffled, and read where it stands": `
			A+ read:A1 2s A- 2s A+ read:A1 1m => entered pulse
			shows = A1 admitted lifted`,
		"a car that was read and never came takes nobody's passage": `
			read:A1 => entered pulse
			20s A+ read:B2 => entered pulse
			2s through 1m => passed
			stays A1 = inside/unconfirmed
			stays B2 = inside/passed`,
		"a motorcycle trips no loop, and keeps its stay": `
			read:A1 => entered pulse
			2m
			stays A1 = inside/unconfirmed`,
		"a trailer is one passage": `
			A+ read:A1 => entered pulse
			2s B+ 1s A- 400ms A+ B- 400ms B+ 1s A- 1s B- 1m => passed
			troubles =`,
		"tailgated": `
			A+ read:A1 => entered pulse
			2s through => passed
			A+ through => crossed
			troubles = Tailgate
			2m
			troubles =`,
		"driven through the wrong way": `
			B+ 1s A+ 1s B- 8s A- 1m => crossed`,
		"a second entry ends the old stay once it has passed": `
			parked:A1 A+ read:A1 => entered pulse
			stays A1 = inside/unconfirmed inside/assumed
			2s through => passed exited:missed
			stays A1 = inside/passed missed/not_seen`,
		"a second entry that backs out leaves the old stay": `
			parked:A1 A+ read:A1 => entered pulse
			2s A- 6s => backed_out
			stays A1 = inside/assumed`,
		"more than a day's fee goes to review": `
			parked:A1/24h30m A+ read:A1 through => entered pulse passed exited:missed
			stays A1 = inside/passed review/12500`,
	}.run(t, config.Entry, "", bothLoops)
}

func TestQueues(t *testing.T) {
	scenarios{
		"the second pulse waits for the first car to pass": `
			A+ read:A1 => entered pulse
			1s read:B2 => entered
			shows = B2 admitted next
			B+ 1s A- 1s A+ 1s
			B- 1s => passed pulse
			through 1m => passed
			stays B2 = inside/passed`,
		"also behind a slow car": `
			A+ read:A1 1s read:B2 => entered pulse entered
			27s through => passed
			5s A+ => pulse
			through => passed`,
		"also where the arming loop never clears between them": `
			A+ read:A1 2s B+ 2s B- 1s => entered pulse
			read:B2 => entered passed pulse
			through 1m => passed`,
		"a counting barrier is pulsed at once": `
			counting A- B- A+ read:A1 => entered pulse
			1s read:B2 => entered pulse
			through 2s A+ 1s through 1m => passed passed
			troubles =`,
		"a counting barrier keeps the pulse of a car that backs out": `
			counting A- B- A+ read:A1 2s A- 6s => entered pulse backed_out
			troubles = SparePulse
			acknowledge
			troubles =`,
		"nose to tail, the second keeps its stay": `
			A+ read:A1 1s read:B2 => entered pulse entered
			B+ 3s A- 1s B- 1m => passed
			stays B2 = inside/unconfirmed
			shows =`,
		"both back out": `
			A+ read:A1 1s read:B2 => entered pulse entered
			A- 1m => backed_out backed_out`,
		"a pulse that the car ahead used up is given again": `
			A+ read:A1 1s read:B2 => entered pulse entered
			open => opened:staff pulse
			through => passed
			A+ => opened:read_again pulse
			through 1m => passed`,
		"a tailgater under the arm is not taken for the next car": `
			A+ B+ 1s A- 1s A+ read:B2 => entered pulse
			1s B- 1s => crossed opened:read_again pulse
			stays B2 = inside/unconfirmed
			through => passed`,
		"an unread car close behind is noticed": `
			A+ read:A1 2s B+ 2s B- 20s => entered pulse
			shows = unread
			button => entered passed pulse`,
	}.run(t, config.Entry, "", bothLoops)
}

func TestPassagesAtAnExit(t *testing.T) {
	scenarios{
		"backed out: the stay and its payment remain": `
			A+ read:PAID1 2s A- 6s => exited:paid pulse backed_out
			stays PAID1 = inside/assumed
			A+ read:PAID1 through => exited:paid pulse passed
			stays PAID1 = paid/passed`,
		"backed out from under the arm": `
			A+ read:PAID1 2s B+ 1s B- 3s A- 6s => exited:paid pulse backed_out
			stays PAID1 = inside/assumed`,
		"once it has passed, its plate opens nothing": `
			A+ read:PAID1 through 1m => exited:paid pulse passed
			A+ read:PAID1
			shows = PAID1 no_entry`,
		"a waiting unpaid car tailgates": `
			A+ read:PAID1 1s read:OWES2 => exited:paid pulse waiting:1000
			through => passed
			A+ through => crossed
			shows =
			stays OWES2 = inside/assumed
			troubles = Tailgate`,
		"it tailgates with a paid car close behind": `
			A+ read:OWES2 B+ 2s B- 1s => waiting:1000
			read:PAID1 => crossed exited:paid pulse`,
		"an unpaid car that noses forward has not passed": `
			A+ read:OWES2 B+ 2s B- 1s read:OWES2 read:PAID1 => waiting:1000
			shows = OWES2 unpaid`,
		"a denied car ahead backs out": `
			A+ read:OWES2 1s read:PAID1 1m => waiting:1000
			A- 5s => backed_out
			A+ => exited:paid pulse`,
		"a denied car ahead pays, and the loop never clears between them": `
			A+ read:OWES2 1s read:PAID1 1m => waiting:1000
			pay:OWES2 1s => exited:paid pulse
			B+ 2s B- 1s => exited:paid passed pulse
			through => passed
			stays PAID1 = paid/passed`,
		"an unpaid car that was read and never came holds nobody": `
			read:OWES2 1m => waiting:1000
			A+ read:PAID1 => exited:paid pulse`,
		"an unpaid car that moved up and backed out holds nobody": `
			A+ read:PAID1 1s read:OWES2 B+ 2s B- 1s => exited:paid pulse waiting:1000 passed
			A- 1s => backed_out`,
		"the arm came down before it moved": `
			A+ read:PAID1 => exited:paid pulse
			20s read:PAID1 11s
			read:PAID1 => opened:read_again pulse
			20s read:PAID1 20s read:PAID1
			through => passed
			stays PAID1 = paid/passed`,
		"the arm came down as it reversed from under it": `
			A+ read:PAID1 2s B+ 1s B- 2s => exited:paid pulse
			read:PAID1 through => opened:read_again pulse passed`,
		"staff open again for a car that has not moved": `
			A+ read:PAID1 6m => exited:paid pulse
			troubles = LongWait
			open through => opened:staff pulse passed
			stays PAID1 = paid/passed`,
	}.run(t, config.Exit, "", "paid:PAID1 parked:OWES2 "+bothLoops)
}

func TestLoopsThatFail(t *testing.T) {
	scenarios{
		"a stuck arming loop is given up on": `
			A+ read:A1 B+ 1s B- 14m => entered pulse entered pulse
			troubles = LongWait
			1m
			troubles = ArmingStuck
			A- 1s
			troubles =`,
		"a stuck safety loop holds no car until it is found out": `
			B+ 1m A+ read:A1 => entered pulse
			2s A- 2s A+ read:B2 => entered pulse
			2s A- 15m
			troubles = SafetyStuck
			stays A1 = inside/unconfirmed
			A+ read:C3 => entered pulse
			stays C3 = inside/assumed`,
		"a silent safety loop is given up on at the third car": `
			A+ read:A1 2s A- 6s A+ read:B2 2s A- 6s => entered pulse backed_out entered pulse backed_out
			A+ read:C3 2s A- 6s => entered pulse
			troubles = SafetySilent
			A+ read:D4 => entered pulse
			stays D4 = inside/assumed
			through
			troubles =`,
		"a board that drops out mid-passage voids nothing": `
			A+ read:A1 1s => entered pulse
			A? B? 3s A- B- 1m
			stays A1 = inside/unconfirmed
			troubles =`,
		"a safety loop that drops out is not a silent one": `
			A+ read:A1 1s B? A- 1m => entered pulse
			troubles =`,
	}.run(t, config.Entry, "", bothLoops)
}

func TestARestartMidPassage(t *testing.T) {
	scenarios{
		"under the arm": `
			restart A+ B+ 1s A- 1s B- 1m
			stays A1 = inside/unconfirmed
			troubles =`,
		"before the arm, no remedy opens for it": `
			restart A+ B- 9m
			shows = unread
			read:A1 through => opened:read_again pulse passed
			stays A1 = inside/passed`,
	}.run(t, config.Entry, "", bothLoops+" A+ read:A1 => entered pulse")
}

func TestLanesWithFewerLoops(t *testing.T) {
	scenarios{
		"with none, a passage is assumed": `
			parked:A1 read:A1 => exited:missed entered pulse
			stays A1 = inside/assumed missed/not_seen`,
		"a camera that sees it leave voids it": `
			parked:A1 read:A1 => exited:missed entered pulse
			3s leaving:A1 => backed_out undone
			stays A1 = inside/assumed`,
		"a car that leaves and was never let in changes nothing": `leaving:A1 1m`,
		"with a safety loop alone, leaving is believed if nothing crosses": `
			B- read:A1 2s leaving:A1 6s => entered pulse backed_out`,
		"but the loop has the last word": `
			B- read:A1 2s leaving:A1 1s B+ 1s B- 1m => entered pulse passed`,
		"with an arming loop alone, a car that stays on it gets one more opening": `
			A- A+ read:A1 20s read:A1 11s => entered pulse
			read:A1 => opened:read_again pulse
			20s read:A1 20s read:A1 9m`,
		"and an unread car close behind can use the button": `
			A- A+ read:A1 40s => entered pulse
			button => entered pulse`,
	}.run(t, config.Entry, "", "")
}

func TestLimitInputs(t *testing.T) {
	scenarios{
		"the arm rises and falls": `
			A+ read:A1 => entered pulse
			1s down- 2s up+ through => passed
			up- 2s down+ 1m
			troubles =`,
		"an arm that does not rise is tried again only for a fresh read": `
			A+ read:A1 1m => entered pulse
			troubles = NotRising
			shows = A1 admitted failed
			read:A1 down- 2s up+ => opened:read_again pulse
			troubles =
			stays A1 = inside/unconfirmed`,
		"on a counting barrier, only by staff": `
			counting A- B- up- down+ A+ read:A1 9s read:A1 => entered pulse
			shows = A1 admitted unsure
			open => opened:staff pulse`,
		"a dead upper limit admits no car twice": `
			A+ read:A1 down- 2s through 5s => entered pulse passed
			read:A1
			stays A1 = inside/passed`,
		"the arm is seen to come down before the car has moved": `
			A+ read:A1 down- 2s up+ 8s read:A1 up- 2s down+ => entered pulse
			read:A1 => opened:read_again pulse`,
		"opened by nobody here": `
			down- 2s up+ => opened:uncommanded
			troubles = Uncommanded
			up- 2s down+
			troubles =`,
		"opened by the fire alarm": `
			fire down- 2s up+ A+ through => opened:uncommanded crossed
			troubles =`,
		"stuck halfway": `
			down- 8s => opened:uncommanded
			troubles = ArmFault Uncommanded`,
		"at both limits": `
			up+ 8s
			troubles = ArmFault`,
	}.run(t, config.Entry, "", bothLoops+" up- down+")
}

// The script's own lane is the entry, and the other the exit. Both hear the safety loop.
func TestASharedArm(t *testing.T) {
	const (
		in  = "B+ other.B+ 1s A- other.A+ 1s B- other.B- 1s"
		out = "B+ other.B+ 1s other.A- A+ 1s B- other.B- 1s"
	)
	scenarios{
		"the exit's camera sees the back of a car that has come in": `
			A+ read:ABC123 ` + in + ` => entered pulse passed
			other.read:ABC123 other.read:A8C123 other.A- 1m
			stays ABC123 = inside/passed`,
		"also while it stands on the far loop": `
			A+ read:ABC123 ` + in + ` => entered pulse passed
			7s other.read:ABC123 other.read:A8C123 other.A- 1m
			stays ABC123 = inside/passed`,
		"the entry's camera sees the back of a car that has left": `
			other.A+ other.read:PAID1 ` + out + ` => other.exited:paid other.pulse other.passed
			read:PAID1 A- 6s read:PAID1 1m
			stays PAID1 = paid/passed
			troubles =`,
		"the first loop owns the lane, and the other car follows": `
			A+ other.A+ other.read:PAID1 2s
			read:B2 ` + in + ` => entered pulse passed
			6s => other.exited:paid other.pulse
			` + out + ` A- 1m => other.passed`,
		"the first car backs out": `
			other.A+ A+ read:B2 3s other.A- 3s
			4s => entered pulse`,
		"a car that cannot enter does not shut the others in": `
			full A+ read:B2 other.A+ other.read:PAID1 20s
			20s => other.exited:paid other.pulse
			` + out + ` => other.passed
			full:off 6s => entered pulse`,
		"a passage that neither lane let through is recorded once": `
			` + in + ` other.A- 1m => crossed`,
		"one opening by hand is recorded once": `
			down+ other.down+ down- other.down- => opened:uncommanded`,
	}.run(t, config.Entry, "", "shared paid:PAID1 other.A- other.B- "+bothLoops)
}
