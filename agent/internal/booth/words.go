package booth

import (
	"strconv"

	"github.com/boomgate/boomgate/agent/internal/lane"
	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/verdict"
	"github.com/boomgate/boomgate/internal/words"
)

// phrase is a few words and the colour to show them in.
type phrase struct {
	Text string
	Tone tone
}

// tone is a class in the style sheet.
type tone string

const (
	good  tone = "good"
	wait  tone = "wait"
	bad   tone = "bad"
	quiet tone = "quiet"
)

// name words a value from a fact, which a later version may have written.
func (f frame) name(prefix, value string) string {
	if text, known := catalogue.Find(f.Language, words.Message(prefix+value)); known {
		return text
	}
	return value
}

func (f frame) verdictWords(v verdict.Verdict) phrase {
	switch text := f.name("verdict_", string(v)); {
	case v == "":
		return phrase{"", quiet}
	case v.Opens():
		return phrase{text, good}
	case v == verdict.Unpaid, v == verdict.Full:
		return phrase{text, wait}
	default:
		return phrase{text, bad}
	}
}

// armWords say where the arm is, if its limits tell, and otherwise what was asked of it.
func (f frame) armWords(state lane.State) phrase {
	asked := state.Car.Arm
	doubted := asked == lane.Failed || asked == lane.Unsure
	switch {
	case asked == lane.Next:
		return phrase{f.say("arm_next"), wait}
	case state.Position == lane.ArmIsUp:
		return phrase{f.say("arm_up"), good}
	case asked == lane.Failed:
		return phrase{f.say("arm_failed"), bad}
	case doubted, state.Position == lane.ArmAtBoth:
		return phrase{f.say("arm_unsure"), bad}
	case state.Position == lane.ArmMoving:
		return phrase{f.say("arm_moving"), wait}
	case state.Position == "" && state.HeldUp:
		return phrase{f.say("arm_held"), wait}
	case state.Position == lane.ArmIsDown, asked == lane.Down:
		return phrase{f.say("arm_down"), quiet}
	case asked == lane.Lifting:
		return phrase{f.say("arm_lifting"), good}
	}
	return phrase{f.say("arm_lifted"), good}
}

func (f frame) passWords(car lane.Car) phrase {
	switch {
	case car.Pass == verdict.PassGood && car.Due > 0:
		return phrase{f.say("pass_partly"), wait}
	case car.DaysLeft == 1:
		return phrase{f.say("pass_last_day"), good}
	case car.DaysLeft > 1:
		return phrase{f.say("pass_days_left", "Days", strconv.Itoa(car.DaysLeft)), good}
	case car.Pass == verdict.PassGood:
		return phrase{f.say("standing_good"), good}
	}
	return phrase{f.name("standing_", string(car.Pass)), wait}
}

func (f frame) bayWords(b verdict.Booking) string { return f.say("bay", "Bay", b.Bay, "Zone", b.Zone) }

// bookingWords explains the fee of a car whose booking is good, which is for the time before that began.
func (f frame) bookingWords(car lane.Car) phrase {
	switch b := car.Booking; {
	case b.Standing == verdict.PassGood && car.Due == 0:
		return phrase{f.say("booking_good", "Time", f.When(b.Until)), good}
	case b.Standing == verdict.PassGood, b.Standing == verdict.PassUpcoming:
		return phrase{f.say("booking_upcoming", "Time", f.When(b.From)), wait}
	case b.Standing == verdict.PassEnded:
		return phrase{f.say("booking_ended", "Time", f.When(b.Until)), wait}
	default:
		return phrase{f.say("booking_cancelled"), wait}
	}
}

func (f frame) troubleWords(t lane.Troubles) string {
	switch {
	case t.Help:
		return f.say("trouble_help")
	case t.SparePulse:
		return f.say("trouble_spare_pulse")
	case t.Uncommanded:
		return f.say("reason_uncommanded")
	case t.Tailgate:
		return f.say("trouble_tailgate")
	}
	return ""
}

// matchWords is empty for an exit that read the stay's own plate.
func (f frame) matchWords(match fact.Match, read string) string {
	switch {
	case match == "":
		return ""
	case match == fact.MatchNear:
		return f.say("match_near", "Read", read)
	case read == "":
		return f.say("match_staff")
	}
	return f.say("match_staff_read", "Read", read)
}
