package fact

import (
	"errors"
	"time"

	"github.com/boomgate/boomgate/internal/parking/money"
)

// Method is how a payment was made.
type Method string

const (
	// Cash is taken at the booth, and the next two by a pay station.
	Cash        Method = "cash"
	StationCash Method = "station_cash"
	StationCard Method = "station_card"
	// Online payments are recorded by the cloud alone.
	Online Method = "online"
)

// Paid is the paid flag.
type Paid struct {
	// Reference names the payment, which counts once however often it is recorded.
	Reference string         `json:"reference"`
	Method    Method         `json:"method"`
	Amount    money.Amount   `json:"amount"`
	Currency  money.Currency `json:"currency"`
	LeaveBy   time.Time      `json:"leave_by"`
	// Tax is the part of Amount that is tax, and TaxName is as a receipt shows it.
	Tax     money.Amount `json:"tax,omitempty"`
	TaxName string       `json:"tax_name,omitempty"`
	// Order and Checkout are those of an online payment, by which a restored cloud knows it again.
	Order    string `json:"order,omitempty"`
	Checkout string `json:"checkout,omitempty"`
	// Notice is its notice's id, where Reference is a ticket's and so does not have that.
	Notice string `json:"notice,omitempty"`
}

// NoLeave is the LeaveBy of a part payment, which frees no car.
var NoLeave = time.Unix(0, 0).UTC()

func (Paid) Kind() Kind { return KindPaid }

func (p Paid) check(h Header) error {
	switch {
	case p.Reference == "":
		return errors.New("it has no reference")
	case p.Amount < 0 || p.Amount > money.Max || p.Tax < 0 || p.Tax > p.Amount:
		return errors.New("its amount is out of range")
	case !storable(p.LeaveBy):
		return errors.New("its leave_by is missing or out of range")
	}
	return needStay(h)
}
