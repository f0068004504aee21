// Package gatetest holds what the tests of the agent share: lot files, facts, a store and fake devices.
package gatetest

import (
	"fmt"
	"time"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/internal/ids"
	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/money"
	"github.com/boomgate/boomgate/internal/parking/plate"
	"github.com/boomgate/boomgate/internal/parking/policy"
)

// Must stops a test whose own set-up is wrong.
func Must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// LotFile is lot "central" at a price for each started hour, with any further top-level keys.
func LotFile(version int, price, keys string) string {
	return fmt.Sprintf(`lot = "central"
version = %d
currency = "CNY"
time_zone = "Asia/Shanghai"
%s
[[tariff]]
steps = [{ every = "1h", price = %q }]
`, version, keys, price)
}

// Standard charges 5.00 CNY for each started hour.
var Standard = Must(policy.Parse("lot.toml", []byte(LotFile(1, "5.00", ""))))

// Tariff is the fact that carries the Standard tariff.
func Tariff(at time.Time) fact.Fact {
	return Visit{}.Fact(at, fact.Tariff{Rules: Standard.Rules})
}

// Visit writes the facts of one stay, as gate "south" would.
type Visit struct {
	ID    uuid.UUID
	Plate plate.Plate
}

func NewVisit(p plate.Plate) Visit { return Visit{ID: ids.New(), Plate: p} }

func (v Visit) Fact(at time.Time, body fact.Body) fact.Fact {
	header := fact.Header{ID: ids.New(), Lot: "central", Stay: v.ID, At: at, Gate: "south"}
	return Must(fact.New(header, body, fact.Personal{Plate: v.Plate}))
}

func (v Visit) Entered(at time.Time) fact.Fact {
	return v.Fact(at, fact.Entered{Lane: "in", Tariff: Standard.Hash, Currency: "CNY", StaleAfter: Standard.StaleAfter})
}

// Paid allows 15 minutes for leaving.
func (v Visit) Paid(at time.Time, amount money.Amount) fact.Fact {
	return v.Fact(at, fact.Paid{Reference: ids.New().String(), Method: fact.Cash, Amount: amount, Currency: "CNY", LeaveBy: at.Add(15 * time.Minute)})
}

func (v Visit) Exited(at time.Time) fact.Fact {
	return v.Fact(at, fact.Exited{Lane: "out", Reason: fact.ReasonFree})
}
