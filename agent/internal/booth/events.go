package booth

import (
	"slices"
	"strconv"
	"time"

	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/plate"
	"github.com/boomgate/boomgate/internal/words"
)

const (
	recentRows = 8
	// recentFacts is enough of the feed to hold that many cars.
	recentFacts = 8 * recentRows
)

type eventView struct {
	at                   time.Time
	Time, Lane, What, By string
	Plate                plate.Plate
}

func (b *Booth) recent(f frame) (events []eventView) {
	facts, err := b.Journal.Store.Tail(recentFacts)
	if err != nil {
		return []eventView{{What: err.Error()}}
	}
	for _, told := range facts {
		laneID, what := f.describe(told)
		if what == "" {
			continue
		}
		if note := told.Personal.Note; note != "" {
			what = f.say("with_note", "What", what, "Note", note)
		}
		if told.Gate != b.Gate.ID && laneID != "" {
			laneID = told.Gate + " / " + laneID
		}
		events = append(events, eventView{at: told.At, Time: f.When(told.At), Lane: laneID, What: what, By: told.Personal.By, Plate: told.Personal.Plate})
	}
	slices.SortStableFunc(events, func(a, b eventView) int { return b.at.Compare(a.at) })
	return events[:min(len(events), recentRows)]
}

func (f frame) either(is bool, then, otherwise words.Message) string {
	if is {
		return f.say(then)
	}
	return f.say(otherwise)
}

// describe puts a fact into words for the list of recent cars. They are empty for one that does not belong there.
func (f frame) describe(told fact.Fact) (laneID, what string) {
	switch body := told.Body.(type) {
	case fact.Entered:
		return body.Lane, f.entryWords(body)
	case fact.Refused:
		return body.Lane, f.name("reason_", string(body.Reason))
	case fact.BackedOut:
		return body.Lane, f.say("event_backed_out")
	case fact.Exited:
		if what = f.name("reason_", string(body.Reason)); body.Reason == fact.ReasonPass && body.ByBooking() {
			what = f.say("event_booked")
		}
		if body.Match != "" {
			what = f.say("with_match", "What", what, "Match", f.matchWords(body.Match, told.Personal.Read))
		}
		return body.Lane, what
	case fact.Opened:
		if body.Reason == fact.ReasonStaff {
			return body.Lane, f.say("verdict_by_staff")
		}
		return body.Lane, f.name("reason_", string(body.Reason))
	case fact.Crossed:
		return body.Lane, f.either(body.WrongWay, "event_wrong_way", "event_crossed")
	case fact.Help:
		return body.Lane, f.say("event_help")
	case fact.Acknowledged:
		return body.Lane, f.either(body.Lane == "", "event_rebuild_seen", "seen_to")
	case fact.Held:
		if body.Until.IsZero() {
			return body.Lane, f.say("event_hold_ended")
		}
		return body.Lane, f.say("held_until", "Time", f.When(body.Until))
	}
	return "", f.describeOffLane(told.Body)
}

func (f frame) entryWords(entered fact.Entered) string {
	switch {
	case entered.Flat != nil:
		return f.say("event_flat_fee")
	case !entered.Since.IsZero():
		return f.say("event_backdated", "Time", f.When(entered.Since))
	}
	return f.either(entered.Imported, "event_imported", "verdict_admitted")
}

func (f frame) describeOffLane(body fact.Body) string {
	switch body := body.(type) {
	case fact.Validated:
		return f.say("validated", "Names", body.Name)
	case fact.Paid:
		return f.say("event_paid", "Amount", body.Currency.Format(body.Amount), "Method", f.name("method_", string(body.Method)))
	case fact.Waived:
		return f.say("event_waived", "Amount", body.Currency.Format(body.Amount))
	case fact.Extended:
		return f.say("event_extended", "Time", f.When(body.LeaveBy))
	case fact.Fire:
		return f.either(body.Active, "event_fire_began", "event_fire_ended")
	case fact.Counted:
		return f.say("event_counted", "Cars", strconv.Itoa(body.Cars))
	case fact.Reviewed:
		return f.either(body.Charged > 0, "event_charged", "event_not_charged")
	case fact.Corrected:
		return f.say("event_corrected")
	case fact.Undone:
		return f.say("event_undone")
	}
	return ""
}
