package api

import (
	"cmp"
	"context"
	"time"

	"github.com/boomgate/boomgate/cloud/internal/access"
	"github.com/boomgate/boomgate/cloud/internal/rights"
	"github.com/boomgate/boomgate/internal/parking/plate"
	"github.com/boomgate/boomgate/internal/parking/policy"
)

func (a *API) blocklistRoutes() {
	allow(a, access.Viewer, operation("list-blocklist", "GET /lots/{lot}/blocklist", "List or search the plates that may not enter"), ofLot(a, a.listBlocked))
	allow(a, access.Manager, operation("put-blocked", "PUT /lots/{lot}/blocklist/{plate}", "Refuse a plate entry; a car that is inside can still leave"), ofLot(a, a.putBlocked))
	allow(a, access.Manager, operation("delete-blocked", "DELETE /lots/{lot}/blocklist/{plate}", "Take a plate off the blocklist"), ofLot(a, a.deleteBlocked))
}

type blockedPlate struct {
	Plate  plate.Plate   `json:"plate"`
	Reason string        `json:"reason"`
	Until  *time.Time    `json:"until" doc:"The last second at which it is refused. Null if there is no end"`
	Status rights.Status `json:"status" enum:"active,ended"`
}

func blockedPlateOf(b rights.Block, lot *policy.Policy) blockedPlate {
	return blockedPlate{b.Plate, b.Reason, rights.ShownUntil(b.Until, lot.Zone), b.Status(time.Now())}
}

type blockedList struct {
	Blocklist []blockedPlate `json:"blocklist" nullable:"false"`
	Next      string         `json:"next,omitempty" doc:"Set while there are more"`
}

func (a *API) listBlocked(ctx context.Context, lot *policy.Policy, in *Searching) (*body[blockedList], error) {
	q, err := in.listing()
	if err != nil {
		return nil, err
	}
	found, err := a.Lists.Blocklist(ctx, lot, q)
	list := blockedList{make([]blockedPlate, len(found.Items)), found.Next}
	for i, b := range found.Items {
		list.Blocklist[i] = blockedPlateOf(b, lot)
	}
	return answer(list, err)
}

// OfBlocked is the path of a plate on the blocklist.
type OfBlocked struct {
	InLot
	Plate string `path:"plate" doc:"In any spelling"`
}

type blockTerms struct {
	Reason string `json:"reason,omitempty"`
	Until  string `json:"until,omitempty" doc:"The last day or second at which it is refused. If left out there is no end"`
}

type blockRequest struct {
	OfBlocked
	Body *blockTerms
}

func (a *API) putBlocked(ctx context.Context, lot *policy.Policy, in *blockRequest) (*body[blockedPlate], error) {
	f, terms := fields{zone: lot.Zone}, cmp.Or(in.Body, &blockTerms{})
	one, err := rights.ParsePlate(in.Plate)
	f.check("plate", err)
	reason, err := rights.ParseWords(terms.Reason)
	f.check("reason", err)
	b := rights.Block{Plate: one, Reason: reason, Until: f.instant("until", &terms.Until, rights.ParseUntil)}
	if f.err != nil {
		return nil, f.err
	}
	return answer(blockedPlateOf(b, lot), a.Lists.Block(ctx, lot, b))
}

func (a *API) deleteBlocked(ctx context.Context, lot *policy.Policy, in *OfBlocked) (*struct{}, error) {
	one, err := plate.Parse(in.Plate)
	if err != nil {
		return nil, rights.Invalid{Field: "plate", Problem: err.Error()}
	}
	return nil, a.Lists.Unblock(ctx, lot, one)
}
