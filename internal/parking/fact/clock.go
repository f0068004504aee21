package fact

import (
	"errors"
	"time"
)

const KindRetimed Kind = "retimed"

// Retimed moves times of a stay that were read from a clock which has since been set.
type Retimed struct {
	Entry   Move `json:"entry,omitzero"`
	Waiting Move `json:"waiting,omitzero"`
	Leave   Move `json:"leave,omitzero"`
	Exit    Move `json:"exit,omitzero"`
	// Doubt says that nothing shows whether the clock was right before or after.
	Doubt bool `json:"doubt,omitempty"`
}

// Move applies only to a time that stands at From, so two gates that see one jump move it once.
type Move struct {
	From time.Time `json:"from"`
	To   time.Time `json:"to"`
}

func (Retimed) Kind() Kind { return KindRetimed }

func (r Retimed) check(h Header) error {
	for _, m := range []Move{r.Entry, r.Waiting, r.Leave, r.Exit} {
		if m != (Move{}) && (!storable(m.From) || !storable(m.To)) {
			return errors.New("its times are out of range")
		}
	}
	return needStay(h)
}
