package baypage

import (
	"sync"
	"time"

	"github.com/boomgate/boomgate/cloud/internal/phone"
	"github.com/boomgate/boomgate/internal/parking/policy"
)

// lotFor is how old a lot file may be, as a map may. The ledger checks a sale by the file as it is.
const lotFor = 250 * time.Millisecond

// recentLots lets a crowd have its maps with no query for each.
type recentLots struct{ byID sync.Map }

type recentLot struct {
	*policy.Policy
	readAt time.Time
}

// find is [phone.Visit.FindLot].
func (l *recentLots) find(v *phone.Visit) error {
	known, _ := l.byID.Load(v.R.PathValue("lot"))
	if lot, found := known.(recentLot); found && v.Now.Sub(lot.readAt).Abs() < lotFor {
		v.Lot = lot.Policy
		return nil
	}
	err := v.FindLot()
	if err == nil {
		// Dated from the request, a slow answer would be too old at once, and the whole crowd would slow the database further.
		l.byID.Store(v.Lot.ID, recentLot{v.Lot, v.Clock()})
	}
	return err
}
