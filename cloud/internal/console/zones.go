package console

import (
	"encoding/json"
	"slices"
	"strconv"

	"github.com/boomgate/boomgate/cloud/internal/api"
	"github.com/boomgate/boomgate/cloud/internal/bays"
)

// zonePage is the editor's. A new zone has the revision 0.
type zonePage struct {
	bays.Zone
	// Drawing is the layout as JSON, for the script.
	Drawing string
}

func (zonePage) MaxRows() int    { return bays.MaxRows }
func (zonePage) MaxColumns() int { return bays.MaxColumns }
func (zonePage) MaxLabel() int   { return bays.MaxLabel }
func (zonePage) MaxNumber() int  { return bays.MaxNumber }

func zonePageOf(zone bays.Zone) (zonePage, error) {
	drawing, err := json.Marshal(zone.Layout)
	return zonePage{zone, string(drawing)}, err
}

func zoneView(v *visit) (zonePage, error) {
	zone, err := get[bays.Zone](v, v.inLot("zones", v.r.PathValue("zone")), nil)
	if err != nil {
		return zonePage{}, err
	}
	return zonePageOf(zone)
}

// newZoneView offers a small grid to start from, and an id for a name that gives none, as a Chinese one does.
func newZoneView(v *visit) (zonePage, error) {
	list, err := get[api.ZoneList](v, v.inLot("zones"), nil)
	if err != nil {
		return zonePage{}, err
	}
	for n := 1; ; n++ {
		id := "zone-" + strconv.Itoa(n)
		if !slices.ContainsFunc(list.Zones, func(z api.ListedZone) bool { return z.ID == id }) {
			return zonePageOf(bays.Zone{ID: id, Layout: bays.Grid(4, 10)})
		}
	}
}
