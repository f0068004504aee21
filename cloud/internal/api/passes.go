package api

import (
	"cmp"
	"context"
	"time"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/cloud/internal/access"
	"github.com/boomgate/boomgate/cloud/internal/rights"
	"github.com/boomgate/boomgate/internal/parking/pass"
	"github.com/boomgate/boomgate/internal/parking/plate"
	"github.com/boomgate/boomgate/internal/parking/policy"
)

func (a *API) passRoutes() {
	allow(a, access.Viewer, operation("list-passes", "GET /lots/{lot}/passes", "List or search a lot's passes"), ofLot(a, a.listPasses))
	allow(a, access.Manager, operation("post-pass", "POST /lots/{lot}/passes", "Make a pass; asking again gives the same one"), ofLot(a, a.postPass))
	allow(a, access.Viewer, operation("get-pass", "GET /lots/{lot}/passes/{pass}", "Get a pass"), ofLot(a, a.getPass))
	allow(a, access.Manager, operation("patch-pass", "PATCH /lots/{lot}/passes/{pass}", "Change the fields of a pass that are given"), ofLot(a, a.patchPass))
	allow(a, access.Manager, operation("renew-pass", "POST /lots/{lot}/passes/{pass}/renew", "Make a pass run longer"), ofLot(a, a.renewPass))
	allow(a, access.Manager, operation("cancel-pass", "POST /lots/{lot}/passes/{pass}/cancel", "End a pass now, or after a date"), ofLot(a, a.cancelPass))
	allow(a, access.Operator, operation("reset-passback", "POST /lots/{lot}/passes/{pass}/reset-passback", "End the open stays of a pass's cars as missed exits"), ofLot(a, a.resetPassback))
}

type passView struct {
	ID         uuid.UUID     `json:"id"`
	Plates     []plate.Plate `json:"plates" nullable:"false"`
	Holder     string        `json:"holder"`
	ValidFrom  *time.Time    `json:"valid_from" doc:"The start of its latest period"`
	ValidUntil *time.Time    `json:"valid_until" doc:"The last second of its latest period. Null if it has no end, or was cancelled before it began"`
	Status     rights.Status `json:"status" enum:"upcoming,active,ended"`
	Spaces     int           `json:"spaces"`
	SwapWithin string        `json:"swap_within"`
	Hours      []string      `json:"hours" nullable:"false"`
}

func passViewOf(p rights.Pass, lot *policy.Policy) passView {
	period, _ := p.Latest()
	return passView{
		ID: p.ID, Plates: append([]plate.Plate{}, p.Plates...), Holder: p.Holder,
		ValidFrom: rights.ShownFrom(period.From, lot.Zone), ValidUntil: rights.ShownUntil(period.Until, lot.Zone), Status: p.Status(time.Now()),
		Spaces: p.Spaces, SwapWithin: rights.ShownSwap(p.Swap), Hours: rights.ShownHours(p.Hours),
	}
}

type passList struct {
	Passes []passView `json:"passes" nullable:"false"`
	Next   string     `json:"next,omitempty" doc:"Set while there are more"`
}

func (a *API) listPasses(ctx context.Context, lot *policy.Policy, in *Searching) (*body[passList], error) {
	q, err := in.listing()
	if err != nil {
		return nil, err
	}
	found, err := a.Lists.Passes(ctx, lot, q)
	list := passList{Passes: make([]passView, len(found.Items)), Next: found.Next}
	for i, p := range found.Items {
		list.Passes[i] = passViewOf(p, lot)
	}
	return answer(list, err)
}

// passFields has pointers, to tell a field that is left out from one that is cleared.
type passFields struct {
	Plates     []string `json:"plates,omitempty" minItems:"1" maxItems:"100"`
	Holder     *string  `json:"holder,omitempty"`
	ValidFrom  *string  `json:"valid_from,omitempty" doc:"A date in the lot's zone, or a time. A new pass begins today"`
	ValidUntil *string  `json:"valid_until,omitempty" doc:"Its last day, its last second, or \"never\", which is a new pass's default"`
	Spaces     *int     `json:"spaces,omitempty" minimum:"1" maximum:"100" doc:"How many of its cars may be inside at once. A new pass has 1"`
	SwapWithin *string  `json:"swap_within,omitempty" doc:"How long one more may be inside. A new pass has \"15m\""`
	Hours      []string `json:"hours,omitempty" maxItems:"32" doc:"Such as \"mon-fri 07:00-19:00\". With none it holds at all hours"`
}

func (in passFields) change(lot *policy.Policy) (c rights.Change, err error) {
	f := fields{zone: lot.Zone}
	if in.Plates != nil {
		c.Plates, err = rights.ParsePlates(in.Plates...)
		f.check("plates", err)
	}
	if in.Holder != nil {
		holder, err := rights.ParseWords(*in.Holder)
		c.Holder = &holder
		f.check("holder", err)
	}
	c.From, c.Until = f.instant("valid_from", in.ValidFrom, rights.ParseFrom), f.instant("valid_until", in.ValidUntil, rights.ParseUntil)
	if in.Spaces != nil {
		c.Spaces = *in.Spaces
	}
	if in.SwapWithin != nil {
		swap, err := rights.ParseSwap(*in.SwapWithin)
		c.Swap = &swap
		f.check("swap_within", err)
	}
	if in.Hours != nil {
		hours, err := rights.ParseHours(in.Hours...)
		c.Hours = &hours
		f.check("hours", err)
	}
	return c, f.err
}

type passCreation struct {
	InLot
	Body passFields
}

func (a *API) postPass(ctx context.Context, lot *policy.Policy, in *passCreation) (*body[passView], error) {
	change, err := in.Body.change(lot)
	if err != nil {
		return nil, err
	}
	change.Until = cmp.Or(change.Until, pass.Forever)
	p, err := a.Lists.CreatePass(ctx, lot, change)
	return answer(passViewOf(p, lot), err)
}

// OfPass is the path of a pass.
type OfPass struct {
	InLot
	Pass string `path:"pass" doc:"Its id, or one of its plates"`
}

func (a *API) getPass(ctx context.Context, lot *policy.Policy, in *OfPass) (*body[passView], error) {
	p, err := a.Lists.Pass(ctx, lot, in.Pass)
	return answer(passViewOf(p, lot), err)
}

// editPass has decide say what some fields do to a pass.
func (a *API) editPass(
	ctx context.Context, lot *policy.Policy, name string, in passFields, decide func(rights.Pass, rights.Change, time.Time) (rights.Pass, error),
) (*body[passView], error) {
	change, err := in.change(lot)
	if err != nil {
		return nil, err
	}
	p, err := a.Lists.EditPass(ctx, lot, name, func(p rights.Pass, now time.Time) (rights.Pass, error) { return decide(p, change, now) })
	return answer(passViewOf(p, lot), err)
}

type passPatch struct {
	OfPass
	Body passFields
}

func (a *API) patchPass(ctx context.Context, lot *policy.Policy, in *passPatch) (*body[passView], error) {
	return a.editPass(ctx, lot, in.Pass, in.Body, rights.Pass.With)
}

type passRenewal struct {
	OfPass
	Body struct {
		ValidFrom  *string `json:"valid_from,omitempty" doc:"If left out it runs on or, if it has ended, begins again today"`
		ValidUntil string  `json:"valid_until" minLength:"1" doc:"Its last day, its last second, or \"never\""`
	}
}

func (a *API) renewPass(ctx context.Context, lot *policy.Policy, in *passRenewal) (*body[passView], error) {
	return a.editPass(ctx, lot, in.Pass, passFields{ValidFrom: in.Body.ValidFrom, ValidUntil: &in.Body.ValidUntil}, rights.Pass.Renewed)
}

type passEnding struct {
	ValidUntil *string `json:"valid_until,omitempty" minLength:"1" doc:"Its last day or second. If left out it ends now"`
}

type passCancellation struct {
	OfPass
	Body *passEnding
}

func (a *API) cancelPass(ctx context.Context, lot *policy.Policy, in *passCancellation) (*body[passView], error) {
	ending := passFields{ValidUntil: cmp.Or(in.Body, &passEnding{}).ValidUntil}
	return a.editPass(ctx, lot, in.Pass, ending, func(p rights.Pass, c rights.Change, now time.Time) (rights.Pass, error) {
		return p.Cancelled(c.Until, now), nil
	})
}

type passbackReset struct {
	Ended []uuid.UUID `json:"ended" nullable:"false" doc:"The stays that were open"`
}

func (a *API) resetPassback(ctx context.Context, lot *policy.Policy, in *OfPass) (*body[passbackReset], error) {
	ended, err := a.Lists.ResetPassback(ctx, lot, in.Pass)
	return answer(passbackReset{ended}, err)
}
