package booth

import (
	"github.com/google/uuid"

	"github.com/boomgate/boomgate/agent/internal/evidence"
	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/money"
	"github.com/boomgate/boomgate/internal/parking/plate"
	"github.com/boomgate/boomgate/internal/parking/stay"
	"github.com/boomgate/boomgate/internal/parking/verdict"
)

const (
	foundRows  = 20
	reviewRows = 5
)

type searchView struct {
	Text, Problem string
	Asked, More   bool
	Stays         []stayView
}

type reviewView struct {
	Stays []stayView
	All   int
}

type stayView struct {
	ID                        uuid.UUID
	Plate                     plate.Plate
	Entered, Left, Paid       string
	EntryPicture, ExitPicture string
	Cash                      *cashView
	// Matched says how its exit was matched to it, if it was.
	Matched string
	// Review is the fee that awaits review, or nil.
	Review *cashView
	// Pass says that its plate has a good one, or that one lowered its bill.
	Pass, CanValidate bool
	// Booked names the bay of a car inside, or says that a booking covered some of a stay that is over.
	Booked, Validations string
	// Waived and LeaveBy are empty for none.
	Waived, LeaveBy string
	Supervises      bool
}

type cashView struct {
	Stay   uuid.UUID
	Plate  plate.Plate
	Amount money.Amount
	Fee    string
}

func cashFor(id uuid.UUID, p plate.Plate, due money.Amount, currency money.Currency) *cashView {
	if due <= 0 {
		return nil
	}
	return &cashView{Stay: id, Plate: p, Amount: due, Fee: currency.Format(due)}
}

func (b *Booth) search(text string, f frame) searchView {
	view := searchView{Text: text, Asked: text != ""}
	if !view.Asked {
		return view
	}
	var stays []stay.Stay
	wanted, err := plate.ParseSearch(text)
	if err == nil {
		stays, err = b.Journal.Search(wanted, foundRows+1)
	}
	if err != nil {
		view.Problem = err.Error()
	}
	view.More = len(stays) > foundRows
	for _, s := range stays[:min(len(stays), foundRows)] {
		view.Stays = append(view.Stays, b.viewStay(s, f))
	}
	return view
}

func (b *Booth) toReview(f frame) (view reviewView) {
	var ids []uuid.UUID
	ids, view.All = b.Journal.Store.ToReview(reviewRows)
	for _, id := range ids {
		if s := b.Journal.Listed(id); s != nil {
			view.Stays = append(view.Stays, b.viewStay(*s, f))
		}
	}
	return view
}

func (b *Booth) viewStay(s stay.Stay, f frame) stayView {
	row := stayView{
		ID: s.ID, Plate: s.Plate, Entered: f.say("stay_no_entry"), Left: f.say("stay_inside"), Cash: cashFor(s.ID, s.Plate, s.Due(f.Now), s.Currency),
		EntryPicture: b.stayPictureURL(s.ID, evidence.Entry), ExitPicture: b.stayPictureURL(s.ID, evidence.Exit),
		Pass:        s.Cover != nil && s.Cover.Holds(f.Now) || s.Exit != nil && !s.Exit.ByBooking() && (s.Exit.Reason == fact.ReasonPass || s.Exit.Covered > 0),
		Booked:      bookedWords(s, f),
		Validations: validationWords(s), CanValidate: b.canValidate(s), LeaveBy: leaveBy(s, f), Supervises: f.Supervises(),
	}
	if s.Entry != nil && s.Flat == nil {
		row.Entered = f.When(s.Entry.At)
	}
	if exit := s.Exit; exit != nil {
		if row.Left = f.When(exit.At); exit.Reason == fact.ReasonMissed {
			row.Left = f.say("stay_not_seen")
		}
		row.Matched, row.Review = f.matchWords(exit.Match, exit.Read), cashFor(s.ID, s.Plate, exit.Review, s.Currency)
	}
	if s.Paid > 0 {
		row.Paid = s.Currency.Format(s.Paid)
	}
	if waived := s.Waived(); waived > 0 {
		row.Waived = s.Currency.Format(waived)
	}
	return row
}

func leaveBy(s stay.Stay, f frame) string {
	if s.State() != stay.Inside || s.LeaveBy.IsZero() {
		return ""
	}
	return f.When(s.LeaveBy)
}

func bookedWords(s stay.Stay, f frame) string {
	if s.State() == stay.Inside {
		if b := verdict.BookingOf(s.Bays, s.Entry.At, f.Now); b.Used || b.Standing == verdict.PassUpcoming {
			return f.bayWords(b)
		}
	} else if s.Booked(f.Now) {
		return f.say("booked_tag")
	}
	return ""
}
