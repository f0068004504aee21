package booth

import (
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
	verdict.Released:   {"Let out offline", good},
	verdict.ByStaff:    {"Opened by staff", good},
	verdict.ReadAgain:  {"Opened again", good},
	verdict.Unpaid:     {"Unpaid", wait},
	verdict.NoEntry:    {"No entry on record", bad},
	verdict.Unpriced:   {"Fee not known here", bad},
	verdict.Unread:     {"Plate not read", bad},
	verdict.Unrecorded: {"Cannot be recorded", bad},
}

var armWords = map[lane.Arm]phrase{
	lane.Down:    {"Arm down", quiet},
	lane.Lifting: {"Arm opening", good},
	lane.Lifted:  {"Arm opened", good},
	lane.Failed:  {"Arm did not open", bad},
	lane.Unsure:  {"Check the arm", bad},
}

var exitWords = map[fact.Reason]string{
	fact.ReasonFree:    "Left, nothing to pay",
	fact.ReasonPaid:    "Left, paid",
	fact.ReasonStaff:   "Let out by staff",
	fact.ReasonOffline: "Let out offline",
	fact.ReasonMissed:  "Last exit not seen",
}

// describe puts a fact into words for the list of recent cars. They are empty for one that does not belong there.
func describe(f fact.Fact) (laneID, what string) {
	switch body := f.Body.(type) {
	case fact.Entered:
		laneID, what = body.Lane, "Entered"
	case fact.BackedOut:
		laneID, what = body.Lane, "Backed out"
	case fact.Paid:
		what = "Paid " + body.Currency.Format(body.Amount) + " (" + string(body.Method) + ")"
	case fact.Exited:
		laneID, what = body.Lane, exitWords[body.Reason]
	case fact.Opened:
		laneID, what = body.Lane, "Opened again"
		if body.Reason == fact.ReasonStaff {
			what = "Opened by staff"
		}
	}
	if what != "" && f.Personal.Note != "" {
		what += ": " + f.Personal.Note
	}
	return laneID, what
}
