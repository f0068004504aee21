package lane_test

import (
	"testing"

	"github.com/boomgate/boomgate/config"
)

func TestVaryingReadsAtAnEntry(t *testing.T) {
	scenarios{
		"look-alikes on the loop are one car": `
			A+ read:ABC123 1s read:A8C123 1s read:BC123 through 1m => entered pulse passed
			stays ABC123 = inside/passed`,
		"a surer read corrects the plate": `
			A+ read:A8C123//0.6 read:ABC123//0.9 read:A8C123//0.7 through => entered pulse corrected passed
			stays ABC123 = inside/passed
			stays A8C123 =`,
		"a track's later word corrects it, unless it is less sure": `
			A+ read:XYZ999/t/0.8 read:ABC123/t/0.8 read:XYZ999/t/0.8 read:ABC12/t/0.5 => entered pulse corrected
			shows = ABC123 admitted lifted`,
		"the camera does not correct staff": `
			A+ read:/t name:ABC123 read:ABC128/t/0.9 => entered pulse
			stays ABC123 = inside/unconfirmed`,
		"a corrected plate ends its old stay only once it has passed": `
			parked:ABC123 A+ read:A8C123//0.6 read:ABC123//0.9 => entered pulse corrected
			through => passed exited:missed`,
		"a misread does not end another car's stay": `
			parked:A8C123 A+ read:A8C123//0.6 read:ABC123//0.9 through => entered pulse corrected passed
			stays A8C123 = inside/assumed`,
		"even where it is corrected late": `
			parked:A8C123 A+ read:A8C123/t/0.6 through => entered pulse passed exited:missed
			read:ABC123/t/0.9 => undone corrected
			stays A8C123 = inside/assumed`,
		"valid distinct plates are two cars": `
			A+ read:ABC123 1s read:ABC124 => entered pulse entered`,
		"so are look-alikes, once the first has crossed": `
			A+ read:ABO123 2s B+ 2s B- 1s read:AB0123 => entered pulse entered passed pulse`,
		"and with no loop to say otherwise": `
			A? B? read:ABO123 1s read:AB0123 => entered pulse entered pulse`,
		"a misread of a car that is turned away does not let the next one in": `
			full A+ read:ABC123 read:A8C123 A- 2s full:off A+ 4s`,
		"a last sight with no plate is no new car": `
			A+ read:ABC123 1s read: through 1m => entered pulse passed`,
	}.run(t, config.Entry, "", bothLoops)
}

func TestMatchesAtAnExit(t *testing.T) {
	scenarios{
		"exact comes before near": `
			paid:ABC123 parked:A8C123 A+ read:A8C123 => waiting:1000`,
		"a unique near match is marked": `
			paid:ABC123 A+ read:A8C123 => exited:paid pulse
			read:ABC123 read:ABC12 through => passed
			stays ABC123 = paid/passed/near`,
		"an exact read takes the mark off": `
			parked:ABC123 A+ read:A8C123 read:ABC123 pay: 1s => waiting:1000 exited:paid pulse
			stays ABC123 = paid/unconfirmed`,
		"an exact read of another car overrules it": `
			parked:ABC123 paid:A8C128 A+ read:ABC12 => waiting:1000
			read:A8C128 => exited:paid pulse`,
		"a worse read changes nothing": `
			parked:ABC123 A+ read:ABC123 read:ABC12 read:A8C123 => waiting:1000
			shows = ABC123 unpaid`,
		"a near match whose arm failed can be read again": `
			paid:ABC123 relay:off A+ read:A8C123 1m => exited:paid pulse
			relay read:A8C123 through => opened:read_again pulse passed`,
		"a car that enters meanwhile is not the waiting one": `
			A+ read:A8C123 1m parked:ABC123/1s 1m
			shows = A8C123 no_entry`,
		"ambiguous, until staff name it": `
			paid:ABC123 parked:ABC128 A+ read:ABC12 1m
			shows = ABC12 ambiguous
			name:ABC123 read:ABC12 through => exited:paid pulse passed
			stays ABC123 = paid/passed/staff`,
		"ambiguous, until a better read": `
			paid:ABC123 parked:ABC128 A+ read:ABC12 read:ABC123 => exited:paid pulse`,
		"ambiguous, until one of them leaves elsewhere": `
			paid:ABC123 parked:ABC128 A+ read:ABC12 1s left:ABC128 1s => exited:paid pulse`,
		"staff overrule a near match, and the camera does not overrule them": `
			parked:ABC123 A+ read:A8C123 name:A8C123 read:A8C123 1m => waiting:1000
			shows = A8C123 no_entry`,
		"an undone match lets the real car out": `
			paid:ABC123 A+ read:A8C123 through => exited:paid pulse passed
			unmatch:ABC123 A+ read:ABC123 => exited:paid pulse`,
		"so does one that nobody has undone, while its payment holds": `
			paid:ABC123 A+ read:A8C123 through 1m => exited:paid pulse passed
			A+ read:ABC123 => opened:read_again pulse`,
		"the next car is no variant of the last": `
			paid:ABC123 paid:ABC128 A+ read:ABC123 1s read:ABC128 => exited:paid pulse exited:paid`,
		"an unpaid car is seen to leave": `
			A? B? parked:ABC123 read:ABC123 leaving:ABC123 => waiting:1000 backed_out
			pay:ABC123 1m`,
	}.run(t, config.Exit, "", bothLoops)
}
