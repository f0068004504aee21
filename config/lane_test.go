package config_test

import (
	"testing"

	"github.com/boomgate/boomgate/config"
)

const sharedGate = `gate = "north"
lot_file = "lot.toml"
io.board.driver = "external"
fire = { io = "board", line = 9, active = "low" }
[[lane]]
id = "in"
direction = "entry"
camera.driver = "external"
open = { io = "board", line = 0 }
arming_loop = { io = "board", line = 0 }
safety_loop = { io = "board", line = 1 }
code_button = { io = "board", line = 3 }
[[lane]]
id = "out"
direction = "exit"
camera.driver = "external"
open = { line = 0, io = "board" }
arming_loop = { io = "board", line = 2 }
safety_loop = { line = 1, io = "board" }
shares_with = "in"
`

func TestOneLaneNamesThePairThatSharesAnArm(t *testing.T) {
	if gate, err := config.ParseGate("f", []byte(sharedGate)); err != nil || gate.Lanes[0].SharesWith != "out" {
		t.Errorf("%+v, %v", gate, err)
	}
}

func TestLaneFaults(t *testing.T) {
	const last = `shares_with = "in"`
	expectEachMistake(t, config.ParseGate, sharedGate, []mistake{
		{`, active = "low"`, "", "f:4: fire.active: is required"},
		{"line = 9", "line = 3", "f:4: fire.line: input 3 of board is already used"},
		{"line = 2", "line = 0", "f:18: lane[2].arming_loop.line: input 0 of board is already used"},
		{"{ line = 0,", "{ line = 1,", `f:17: lane[2].open: must be as in lane "in"`},
		{"{ line = 1,", "{ line = 4,", `f:19: lane[2].safety_loop: must be as in lane "in"`},
		{last, last + "\ncounts_pulses = true", `f:21: lane[2].counts_pulses: must be as in lane "in"`},
		{last, last + "\narm_up = { io = 'board', line = 5 }", `f:21: lane[2].arm_up: must be as in lane "in"`},
		{last, last + "\ncode_button = { io = 'board', line = 5 }", "f:21: lane[2].code_button: belongs at an entry"},
		{last, last + "\nloop_clear = '6s'", "f:21: lane[2].loop_clear: 6s is out of range"},
		{last, last + "\nloop_stuck = '0s'", "f:21: lane[2].loop_stuck: 0s is out of range"},
		{last, last + "\npass_within = '11m'", "f:21: lane[2].pass_within: "},
		{last, last + "\narm_travel = '1ms'", "f:21: lane[2].arm_travel: 1ms is out of range"},
	})
}

func TestAnArmIsSharedOnlyWithALaneThatRunsTheOtherWay(t *testing.T) {
	const last = `safety_loop = { io = "board", line = 1 }`
	expectEachMistake(t, config.ParseGate, plainGate, []mistake{
		{last, last + "\nshares_with = 'out'", `f:22: lane[2].shares_with: there is no lane "out" that runs the other way`},
		{last, last + "\nshares_with = 'side'", `f:22: lane[2].shares_with: there is no lane "side"`},
	})
}
