package booth

import (
	"cmp"
	"fmt"

	"github.com/boomgate/boomgate/agent/internal/lane"
	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/verdict"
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

var verdictWords = map[verdict.Verdict]phrase{
	"":                 {"", quiet},
	verdict.Admitted:   {"Entered", good},
	verdict.Free:       {"Nothing to pay", good},
	verdict.Paid:       {"Paid", good},
	verdict.Pass:       {"Pass", good},
	verdict.Blocked:    {"Refused", bad},
	verdict.Passback:   {"Already inside", bad},
	verdict.Released:   {"Let out offline", good},
	verdict.ByStaff:    {"Opened by staff", good},
	verdict.Emergency:  {"Emergency vehicle", good},
	verdict.Evacuated:  {"Let out: fire", good},
	verdict.LetGo:      {"Let out by lot rule", good},
	verdict.Ambiguous:  {"Which car is it?", bad},
	verdict.Full:       {"Car park is full", wait},
	verdict.Closed:     {"Kept out: fire", bad},
	verdict.ReadAgain:  {"Opened again", good},
	verdict.Unpaid:     {"Unpaid", wait},
	verdict.NoEntry:    {"No entry on record", bad},
	verdict.Unpriced:   {"Fee not known here", bad},
	verdict.Unread:     {"Plate not read", bad},
	verdict.Unrecorded: {"Cannot be recorded", bad},
}

var armWords = map[lane.Arm]phrase{
	lane.Down:    {"Arm down", quiet},
	lane.Next:    {"Next in turn", wait},
	lane.Lifting: {"Arm opening", good},
	lane.Lifted:  {"Arm opened", good},
	lane.Failed:  {"Arm did not open", bad},
	lane.Unsure:  {"Check the arm", bad},
}

var positionWords = map[lane.Position]phrase{
	lane.ArmIsUp:   {"Arm up", good},
	lane.ArmIsDown: {"Arm down", quiet},
	lane.ArmMoving: {"Arm moving", wait},
	lane.ArmAtBoth: {"Check the arm", bad},
}

var reasonWords = map[fact.Reason]string{
	fact.ReasonFree:        "Left, nothing to pay",
	fact.ReasonPaid:        "Left, paid",
	fact.ReasonPass:        "Left on a pass",
	fact.ReasonBlocked:     "Refused, on the blocklist",
	fact.ReasonPassback:    "Refused, already inside",
	fact.ReasonStaff:       "Let out by staff",
	fact.ReasonOffline:     "Let out offline",
	fact.ReasonMissed:      "Last exit not seen",
	fact.ReasonEmergency:   "Left, emergency vehicle",
	fact.ReasonFire:        "Let out during the fire alarm",
	fact.ReasonNoEntry:     "Let out with no entry",
	fact.ReasonUnreadable:  "Let out unread",
	fact.ReasonAmbiguous:   "Let out unmatched",
	fact.ReasonReadAgain:   "Opened again",
	fact.ReasonUncommanded: "Arm opened, not from here",
	fact.ReasonTest:        "Installer's test",
}

var standingWords = map[verdict.Standing]phrase{
	verdict.PassGood:     {"Has a pass", good},
	verdict.PassInUse:    {"Pass in use by another car", wait},
	verdict.PassOffHours: {"Outside its pass's hours", wait},
	verdict.PassUpcoming: {"Pass not yet valid", wait},
	verdict.PassEnded:    {"Pass expired", wait},
}

var methodWords = map[fact.Method]string{fact.StationCash: "pay station, cash", fact.StationCard: "pay station, card"}

func passWords(car lane.Car) phrase {
	switch {
	case car.Pass == verdict.PassGood && car.Due > 0:
		return phrase{"Pass covers part of the stay", wait}
	case car.DaysLeft == 1:
		return phrase{"Pass ends within a day", good}
	case car.DaysLeft > 1:
		return phrase{fmt.Sprintf("Pass ends in %d days", car.DaysLeft), good}
	}
	return standingWords[car.Pass]
}

func troubleWords(t lane.Troubles) string {
	switch {
	case t.Help:
		return "Driver asks for help"
	case t.SparePulse:
		return "Arm may stay up"
	case t.Uncommanded:
		return "Arm opened, not from here"
	case t.Tailgate:
		return "A car went through unasked"
	}
	return ""
}

// matchWords is empty for an exit that read the stay's own plate.
func matchWords(match fact.Match, read string) string {
	switch {
	case match == "":
		return ""
	case match == fact.MatchNear:
		return "near match, read as " + read
	case read == "":
		return "named by staff"
	}
	return "named by staff, read as " + read
}

// describe puts a fact into words for the list of recent cars. They are empty for one that does not belong there.
func describe(f fact.Fact) (laneID, what string) {
	switch body := f.Body.(type) {
	case fact.Entered:
		if laneID, what = body.Lane, "Entered"; body.Flat != nil {
			what = "Asked for the flat fee"
		} else if body.Imported {
			what = "Imported as inside"
		}
	case fact.Refused:
		laneID, what = body.Lane, reasonWords[body.Reason]
	case fact.Validated:
		what = "Validated: " + body.Name
	case fact.BackedOut:
		laneID, what = body.Lane, "Backed out"
	case fact.Paid:
		what = "Paid " + body.Currency.Format(body.Amount) + " (" + cmp.Or(methodWords[body.Method], string(body.Method)) + ")"
	case fact.Exited:
		if laneID, what = body.Lane, reasonWords[body.Reason]; body.Match != "" {
			what += " (" + matchWords(body.Match, f.Personal.Read) + ")"
		}
	case fact.Opened:
		if laneID, what = body.Lane, reasonWords[body.Reason]; body.Reason == fact.ReasonStaff {
			what = "Opened by staff"
		}
	case fact.Crossed:
		if laneID, what = body.Lane, "Went through unasked"; body.WrongWay {
			what = "Went through the wrong way"
		}
	case fact.Help:
		laneID, what = body.Lane, "Asked for help"
	case fact.Fire:
		if what = "Fire alarm ended"; body.Active {
			what = "Fire alarm began"
		}
	case fact.Counted:
		what = fmt.Sprintf("Cars counted: %d", body.Cars)
	case fact.Reviewed:
		if what = "Reviewed, not charged"; body.Charged > 0 {
			what = "Reviewed and charged"
		}
	case fact.Corrected:
		what = "Plate corrected"
	case fact.Undone:
		what = "Record taken back"
	}
	if what != "" && f.Personal.Note != "" {
		what += ": " + f.Personal.Note
	}
	return laneID, what
}
