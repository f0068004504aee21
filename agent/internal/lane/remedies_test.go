package lane_test

import (
	"testing"

	"github.com/boomgate/boomgate/config"
)

// It is Sunday at 16:00 in the lot when a script begins.
const (
	twins      = "paid:ABC123 parked:ABC128 " + bothLoops
	unattended = `attended = ["mon-fri 08:00-18:00"]` + "\n"
)

func TestStaffHaveTheirTimeAndThenTheCarIsLetGo(t *testing.T) {
	scenarios{
		"no entry": `
			A+ read:XY99 4m59s
			2s through => exited:no_entry pulse passed`,
		"ambiguous": `
			A+ read:ABC12 4m59s
			2s => exited:ambiguous pulse
			stays ABC123 = inside/assumed`,
		"unreadable": `
			A+ 4m59s
			2s through 1m => opened:unreadable pulse`,
		"unreadable with no loop, once the camera sees it again": `
			A? B? read: 6m
			read: => opened:unreadable pulse`,
		"on the loop since a restart, once the camera sees it": `
			restart A+ B- 6m
			read: => opened:unreadable pulse`,
		"but not an unpaid one": `
			A+ read:ABC128 6m => waiting:1000
			troubles = LongWait`,
		"nor one that has gone": `A+ read:XY99 1m A- 10m`,
	}.run(t, config.Exit, "", twins)
}

func TestUnattendedHours(t *testing.T) {
	scenarios{
		"no entry":  `A+ read:XY99 => exited:no_entry pulse`,
		"ambiguous": `A+ read:ABC12 => exited:ambiguous pulse`,
		"unreadable, once the camera has had its time": `
			A+ read: 4s
			2s => opened:unreadable pulse`,
		"read in that time": `A+ read: 4s read:ABC128 1m => waiting:1000`,
		"two unreadable cars nose to tail": `
			A+ 6s B+ 2s B- 20s => opened:unreadable pulse opened:unreadable pulse`,
		"a loop that sticks opens once": `A+ 1h => opened:unreadable pulse`,
	}.run(t, config.Exit, unattended, twins)
	scenarios{"begin while a car waits": `
		A+ read:XY99 59s
		2s => exited:no_entry pulse`,
	}.run(t, config.Exit, `attended = ["sun 08:00-16:02"]`, twins)
	scenarios{"can be told to wait for staff": `
		A+ read:XY99 10m
		troubles = LongWait`,
	}.run(t, config.Exit, unattended+`unattended.when_no_entry = "staff"`, twins)
}

func TestTheCheapestOfAnAmbiguousMatch(t *testing.T) {
	scenarios{
		"has paid": `
			paid:ABC128 parked:ABC123 A+ read:ABC12 => exited:paid pulse
			stays ABC128 = paid/unconfirmed/near`,
		"owes less": `
			parked:ABC123 parked:ABC128/30m A+ read:ABC12 1m => waiting:500
			pay:ABC128 1s => exited:paid pulse`,
	}.run(t, config.Exit, `when_ambiguous = "cheapest"`, bothLoops)
}

func TestFlatFees(t *testing.T) {
	const keys = `flat_fee = "30.00"
		when_no_entry = "flat_fee"
		when_unreadable = "flat_fee"
		when_ambiguous = "flat_fee"`
	scenarios{
		"no entry": `
			A+ read:XY99 read:XY99 6m => entered waiting:3000
			pay: 1s through => exited:paid pulse passed`,
		"is asked once of a car that comes back": `
			A+ read:XY99 A- 1m => entered waiting:3000 backed_out
			A+ read:XY99 => waiting:3000`,
		"unreadable, under a stay code": `
			A+ 6s => entered waiting:3000
			shows = CODE unpaid
			pay: 1s => exited:paid pulse`,
		"gives way to the read of a paid car": `
			A+ 6s => entered waiting:3000
			read:ABC123 => undone exited:paid pulse`,
		"gives way to a better read": `
			A+ read:ABC12 => entered waiting:3000
			read:ABC123 => undone exited:paid pulse
			stays ABC12 =`,
		"gives way to staff": `
			A+ read:XY99 name:XY99 => entered waiting:3000
			name:ABC128 => undone waiting:1000`,
		"is not asked offline": `
			offline A+ read:XY99 21s => exited:offline pulse`,
	}.run(t, config.Exit, keys, twins)
}

func TestStayCodes(t *testing.T) {
	scenarios{
		"the button admits one car": `
			A+ 1s button button => entered pulse
			shows = CODE admitted lifted
			2s button through 1m => passed`,
		"and nobody on foot": `button 1m`,
		"with no loop, a second press admits no second car": `
			A? B? button 5s button => entered pulse`,
		"nor into a full lot": `
			full A+ button 1m
			shows = full
			read:A1 full:off 1s => entered pulse
			stays A1 = inside/unconfirmed`,
		"an unread car gets one when staff do not come": `
			A+ 4m59s
			2s => entered pulse
			shows = CODE admitted lifted`,
	}.run(t, config.Entry, "", bothLoops)
	scenarios{
		"staff find the stay by its code": `
			parked:CODE12345 A+ 6s name:CODE12345 => waiting:1000
			pay: 1s through => exited:paid pulse passed`,
	}.run(t, config.Exit, `emergency_plates = ["CO*"]`, bothLoops)
}

func TestAFullLot(t *testing.T) {
	scenarios{
		"refuses until there is a space": `
			A+ read:A1 10m
			shows = A1 full
			troubles =
			full:off 1s => entered pulse`,
		"opens for no car that has driven off": `A+ read:A1 A- 1s full:off 1m`,
		"nor with no loop to show it":          `A? B? read:A1 full:off 1m`,
		"admits a car that it already counts":  `parked:A1 A+ read:A1 => entered pulse`,
		"admits one that staff open for":       `A+ read:A1 open => entered opened:staff pulse`,
	}.run(t, config.Entry, "", "full "+bothLoops)
	scenarios{"can admit all the same": `A+ read:A1 => entered pulse`}.run(t, config.Entry, `when_full = "admit"`, "full "+bothLoops)
	scenarios{"or only when staff do not come": `
		A+ read:A1 4m59s
		2s => entered pulse`,
	}.run(t, config.Entry, `unattended.when_full = "admit"`, "full "+bothLoops)
}

func TestEmergencyPlates(t *testing.T) {
	const keys = `emergency_plates = ["wj *"]`
	scenarios{
		"enter a full lot in a fire": `full fire A+ read:WJ123 => entered pulse`,
		"do not queue":               `A+ read:A1 1s read:WJ123 => entered pulse entered pulse`,
	}.run(t, config.Entry, keys, bothLoops)
	scenarios{
		"never pay":                    `parked:WJ123 A+ read:WJ123 => exited:emergency pulse`,
		"take no other car's stay":     "parked:MWJ1234 A+ read:WJ1234 => exited:emergency pulse\nstays MWJ1234 = inside/assumed",
		"open from behind a stuck car": `parked:A1 A+ read:A1 read:WJ123 => waiting:1000 exited:emergency pulse`,
	}.run(t, config.Exit, keys, bothLoops)
}

func TestFire(t *testing.T) {
	scenarios{
		"frees a waiting car": `
			parked:A1 A+ read:A1 => waiting:1000
			fire 1s through => exited:fire pulse passed`,
		"frees one with no entry": `fire A+ read:XY99 => exited:fire pulse`,
		"frees an unread one":     `fire A+ 6s => opened:fire pulse`,
		"opens no empty lane":     `fire 10m`,
	}.run(t, config.Exit, "", bothLoops)
	scenarios{"shuts the entry until it is over": `
		fire A+ read:A1 button 1m
		shows = A1 closed
		fire:off 1s => entered pulse`,
	}.run(t, config.Entry, "", bothLoops)
}

func TestHelp(t *testing.T) {
	scenarios{
		"stands until staff answer": `
			help help 10m => help
			troubles = Help
			acknowledge
			troubles =`,
		"or open": `
			A+ help open => help opened:staff pulse
			troubles =`,
	}.run(t, config.Exit, "", bothLoops)
}
