package console

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/text/collate"
	"golang.org/x/text/language"

	"github.com/boomgate/boomgate/internal/parking/money"
)

// lot is an item of GET /lots.
type lot struct {
	ID       string         `json:"lot"`
	Name     string         `json:"name"`
	Version  int64          `json:"version"`
	Currency money.Currency `json:"currency"`
	TimeZone string         `json:"time_zone"`
	Provider string         `json:"provider"`
}

// lots are by id.
type lots map[string]lot

func (v *visit) readLots() (lots, error) {
	list, err := get[struct{ Lots []lot }](v, "/lots", nil)
	byID := lots{}
	for _, l := range list.Lots {
		byID[l.ID] = l
	}
	return byID, err
}

// name falls back on the id, since a token or an old record may name a lot that has no file.
func (ls lots) name(id string) string { return cmp.Or(ls[id].Name, id) }

// sorted goes by name, with Chinese by pinyin, and P2 before P10.
func (ls lots) sorted() []lot {
	order := collate.New(language.Chinese, collate.Numeric)
	return slices.SortedFunc(maps.Values(ls), func(a, b lot) int {
		return cmp.Or(order.CompareString(ls.name(a.ID), ls.name(b.ID)), strings.Compare(a.ID, b.ID))
	})
}

// zones keeps each *time.Location by name, since loading one reads a file.
var zones sync.Map

// zone is UTC for the zero lot.
func (l lot) zone() *time.Location {
	kept, _ := zones.Load(l.TimeZone)
	if zone, ok := kept.(*time.Location); ok {
		return zone
	}
	zone, err := time.LoadLocation(l.TimeZone)
	if err != nil {
		return time.UTC // The cloud stores no lot whose zone it cannot load.
	}
	zones.Store(l.TimeZone, zone)
	return zone
}
