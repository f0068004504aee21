package api

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"github.com/boomgate/boomgate/cloud/internal/access"
	"github.com/boomgate/boomgate/cloud/internal/bays"
)

// maxZoneSize has room for the largest layout, however it is indented.
const maxZoneSize = 4 << 20

func (a *API) bayRoutes() {
	put := operation("put-zone", "PUT /lots/{lot}/zones/{zone}", "Draw a zone, or draw it again; what has been sold is not disturbed")
	put.MaxBodyBytes = maxZoneSize
	allow(a, access.Viewer, operation("list-zones", "GET /lots/{lot}/zones", "List a lot's zones, without their layouts"), a.listZones)
	allow(a, access.Viewer, operation("get-zone", "GET /lots/{lot}/zones/{zone}", "Get a zone and its layout"), a.getZone)
	allow(a, access.Manager, put, a.putZone)
	allow(a, access.Manager, operation("delete-zone", "DELETE /lots/{lot}/zones/{zone}", "Remove a zone that has no slot to come"), a.deleteZone)
	a.slotRoutes()
	a.bookingRoutes()
}

// bayProblem is nil for an error that is no refusal by the rules of selling. Its type lets a program tell one cause from another.
func bayProblem(err error) huma.StatusError {
	refused, is := errors.AsType[*bays.Refusal](err)
	if !is {
		return nil
	}
	status := http.StatusUnprocessableEntity
	if refused.Conflict() {
		status = http.StatusConflict
	}
	return &huma.ErrorModel{Type: "urn:boomgate:bays:" + string(refused.Reason), Title: http.StatusText(status), Status: status, Detail: refused.Text}
}

// ListedZone is a zone, with a count in place of its layout.
type ListedZone struct {
	ID       string            `json:"id"`
	Name     string            `json:"name"`
	Revision int64             `json:"revision"`
	Bays     map[bays.Kind]int `json:"bays" doc:"How many it has of each kind"`
}

// ZoneList has all of a lot's zones.
type ZoneList struct {
	Zones []ListedZone `json:"zones" nullable:"false"`
}

func (a *API) listZones(ctx context.Context, in *InLot) (*body[ZoneList], error) {
	zones, err := a.Sales.Zones(ctx, in.Lot)
	list := ZoneList{make([]ListedZone, len(zones))}
	for i, z := range zones {
		list.Zones[i] = ListedZone{z.ID, z.Name, z.Revision, map[bays.Kind]int{}}
		for bay := range z.Layout.Bays() {
			list.Zones[i].Bays[bay.Kind]++
		}
	}
	return answer(list, err)
}

// OfZone is the path of a zone.
type OfZone struct {
	InLot
	Zone string `path:"zone" pattern:"^[a-z0-9_-]{1,64}$" patternDescription:"1 to 64 of a-z, 0-9, - and _"`
}

func (a *API) getZone(ctx context.Context, in *OfZone) (*body[bays.Zone], error) {
	return answer(a.Sales.Zone(ctx, in.Lot, in.Zone))
}

// zoneDrawing takes a zone as it was read, so that it can be edited and sent back.
type zoneDrawing struct {
	Lot      string      `json:"lot,omitempty" doc:"Ignored, since the path says it"`
	ID       string      `json:"id,omitempty" doc:"Ignored, since the path says it"`
	Name     string      `json:"name,omitempty" doc:"What drivers are told. The default is the id"`
	Layout   bays.Layout `json:"layout"`
	Revision *int64      `json:"revision,omitempty" minimum:"0" doc:"The one that was edited, or 0 for a new zone. If the zone is at another, the answer is 409. Leave it out to overwrite"`
}

type zoneRequest struct {
	OfZone
	Body zoneDrawing
}

func (a *API) putZone(ctx context.Context, in *zoneRequest) (*body[bays.Zone], error) {
	zone := bays.Zone{Lot: in.Lot, ID: in.Zone, Name: in.Body.Name, Layout: in.Body.Layout}
	if edited := in.Body.Revision; edited != nil {
		zone.Revision = cmp.Or(*edited, bays.Undrawn)
	}
	zone, err := a.Sales.PutZone(ctx, zone)
	if err == nil {
		noteInTrail(ctx, fmt.Sprintf("revision %d", zone.Revision))
	}
	return answer(zone, err)
}

func (a *API) deleteZone(ctx context.Context, in *OfZone) (*struct{}, error) {
	return nil, a.Sales.DeleteZone(ctx, in.Lot, in.Zone)
}
