package console

import (
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/cloud/internal/api"
	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/money"
)

// event is a fact in plain words.
type event struct {
	fact.Fact
	Headline string
	Details  []string
	// Raw is the body of a kind that has no words here.
	Raw string
	// Other is another stay that it names.
	Other uuid.UUID
	// TakenBack says that a later fact voids it.
	TakenBack bool
}

func (v *visit) story(h api.StayHistory) ([]event, error) {
	events, voided := make([]event, len(h.Facts)), []uuid.UUID{}
	for i, record := range h.Facts {
		f, err := fact.Decode(record)
		if err != nil {
			return nil, fmt.Errorf("read a fact of stay %s: %w", h.ID, err)
		}
		events[i] = v.event(f, h.Currency)
		switch body := f.Body.(type) {
		case fact.BackedOut:
			voided = append(voided, body.Voids)
		case fact.Undone:
			voided = append(voided, body.Of)
		case fact.Joined:
			events[i].Other = body.To
		case fact.Entered:
			events[i].Other = body.Replaces
		}
	}
	for i, e := range events {
		passage := e.Body.Kind() == fact.KindEntered || e.Body.Kind() == fact.KindExited
		events[i].TakenBack = passage && slices.Contains(voided, e.ID)
	}
	return events, nil
}

func (v *visit) event(f fact.Fact, currency money.Currency) event {
	var record struct{ Body json.RawMessage }
	_ = json.Unmarshal(f.Record(), &record) // It has been decoded once.
	kind := string(f.Body.Kind())
	headline, worded := catalogue.Find(v.language, message("fact_"+kind))
	if !worded {
		return event{Fact: f, Headline: v.say("fact_of_later_version", "Kind", kind), Raw: string(record.Body)}
	}
	if exit, is := f.Body.(fact.Exited); is && exit.Reason == fact.ReasonMissed {
		headline = v.say("fact_missed_exit")
	}
	var p particulars
	_ = json.Unmarshal(record.Body, &p) // A field that one kind gives another type is left unsaid.
	return event{Fact: f, Headline: headline, Details: p.say(v, currency)}
}

// particulars are the fields that matter to a reader. Kinds that share a field mean the same by it.
type particulars struct {
	Lane, Name, Reason, Method, Match string
	Amount, Due, Charged, Waived      money.Amount
	Covered, Discounted, Review, Flat money.Amount
	Tax                               money.Amount
	LeaveBy                           time.Time `json:"leave_by"`
	Since                             time.Time
	Command, Pass                     uuid.UUID
	Bookings                          int
	Unseen, Imported                  bool
	NoEntry                           bool `json:"no_entry"`
	WrongWay                          bool `json:"wrong_way"`
}

func (p particulars) say(v *visit, currency money.Currency) (said []string) {
	add := func(given bool, m message, value string) {
		if given {
			said = append(said, v.say(m, "Value", value))
		}
	}
	amount := func(m message, a money.Amount) { add(a != 0, m, currency.Format(a)) }
	covered := message("detail_covered")
	if (fact.Rights{Pass: p.Pass, Bookings: p.Bookings}).ByBooking() {
		if covered = "detail_booked"; p.Reason == string(fact.ReasonPass) {
			p.Reason = "booking"
		}
	}
	add(p.Lane != "", "detail_lane", p.Lane)
	add(p.Name != "", "detail_plain", p.Name)
	add(p.Reason != "", "detail_plain", v.term("reason_", p.Reason))
	add(p.Method != "", "detail_plain", v.term("method_", p.Method))
	add(p.Match != "", "detail_plain", v.term("match_", p.Match))
	amount("detail_plain", p.Amount)
	amount("detail_due", p.Due)
	amount("detail_flat", p.Flat)
	amount("detail_charged", p.Charged)
	amount("detail_waived", p.Waived)
	amount(covered, p.Covered)
	amount("detail_discounted", p.Discounted)
	amount("detail_review", p.Review)
	amount("detail_tax", p.Tax)
	add(!p.Since.IsZero(), "detail_since", v.time(p.Since))
	add(p.LeaveBy.After(fact.NoLeave), "detail_leave_by", v.time(p.LeaveBy))
	add(p.LeaveBy.Equal(fact.NoLeave), "detail_part_payment", "")
	add(p.Command != uuid.Nil, "detail_remote", "")
	add(p.Unseen, "detail_unseen", "")
	add(p.Imported, "detail_imported", "")
	add(p.NoEntry, "detail_no_entry", "")
	add(p.WrongWay, "detail_wrong_way", "")
	return said
}
