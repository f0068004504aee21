package console

import (
	"net/url"
	"slices"
	"time"

	"github.com/boomgate/boomgate/cloud/internal/api"
	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/stay"
)

// stayRow is a stay in a list.
type stayRow struct {
	stay.Summary
	Length time.Duration
}

func (v *visit) stayRow(s stay.Summary) stayRow {
	row, until := stayRow{Summary: s}, v.now
	if s.ExitedAt != nil {
		until = *s.ExitedAt
	}
	// Nobody knows how long a car stayed whose exit was missed.
	if s.EnteredAt != nil && s.ExitReason != fact.ReasonMissed {
		row.Length = max(until.Sub(*s.EnteredAt), 0)
	}
	return row
}

type staysPage struct {
	Stays      []stayRow
	Fault      string
	SearchedTo time.Time
	Pager      pager
}

func (v *visit) staysPage(stays []stay.Summary) (page staysPage) {
	for _, s := range stays {
		page.Stays = append(page.Stays, v.stayRow(s))
	}
	return page
}

func staysView(v *visit) (staysPage, error) {
	found, fault, err := search[api.StayPage](v, v.inLot("stays"), v.pageQuery("plate", "state", "from", "to", "before"))
	page := v.staysPage(found.Stays)
	page.Fault, page.SearchedTo, page.Pager = fault, found.SearchedTo, v.pager("before", found.Next)
	return page, err
}

func debtsView(v *visit) (staysPage, error) {
	found, err := get[stay.List](v, v.inLot("debts"), v.pageQuery("before"))
	page := v.staysPage(found.Stays)
	page.Pager = pagerAfter(v, "before", found.Stays, found.More, func(s stay.Summary) string { return s.ID.String() })
	return page, err
}

// offer is a validation of the lot file.
type offer struct{ ID, Name string }

type stayPage struct {
	api.StayHistory
	Length time.Duration
	Story  []event
	// Offers are the validations that the stay can still be given.
	Offers []offer
}

// Sides are those at which a camera may have seen the car.
func (p stayPage) Sides() (sides []string) {
	if p.EnteredAt != nil && p.EntryPassage != stay.NotSeen {
		sides = append(sides, "entry")
	}
	if p.ExitedAt != nil && p.ExitPassage != stay.NotSeen {
		sides = append(sides, "exit")
	}
	return sides
}

func stayView(v *visit) (page stayPage, err error) {
	page.StayHistory, err = get[api.StayHistory](v, v.inLot("stays", v.r.PathValue("stay")), url.Values{"lang": {string(v.language)}})
	if err != nil {
		return page, err
	}
	page.Length = v.stayRow(page.Summary).Length
	if page.Story, err = v.story(page.StayHistory); err != nil || page.State != stay.Inside || page.Provider != "" {
		return page, err
	}
	lot, err := get[struct{ Validations []offer }](v, v.inLot("validations"), nil)
	page.Offers = slices.DeleteFunc(lot.Validations, func(o offer) bool { return slices.Contains(page.Validations, o.ID) })
	return page, err
}
