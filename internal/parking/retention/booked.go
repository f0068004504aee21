package retention

import (
	"time"

	"github.com/boomgate/boomgate/internal/parking/fact"
)

// Lead is how long before its slot's end a booked fact was written. Both times are the cloud's, so no gate's clock plays a part.
func Lead(f fact.Header, b fact.Booked) time.Duration { return max(b.Until.Sub(f.At), 0) }

// EndedFor reports whether the slot of booked fact n has surely been over for a period. A period of 0 has no end.
func (c Calendar) EndedFor(period, lead time.Duration, n uint64) bool {
	return period > 0 && n <= c.Horizon(period+lead)
}
