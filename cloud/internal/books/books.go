// Package books turns stays into dated sums that balance, and those into reports.
package books

import (
	"maps"
	"time"

	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/money"
)

// Sums are the movements of some span of time, in one currency.
// Charged = Paid + Discounted + Waived + Owed - Overpaid.
type Sums struct {
	Charged    money.Amount `json:"charged" doc:"Fees, after passes and before validations"`
	Paid       money.Amount `json:"paid" doc:"Takings less refunds"`
	Discounted money.Amount `json:"discounted" doc:"Taken off by validations"`
	Waived     money.Amount `json:"waived" doc:"Let go by staff or by the lot file, or given back after the exit"`
	Owed       money.Amount `json:"owed" doc:"debts_raised less debts_cleared"`
	Overpaid   money.Amount `json:"overpaid" doc:"Money that bought no parking, less what of it was refunded"`

	Takings      map[fact.Method]money.Amount `json:"takings" doc:"By method, before refunds"`
	Refunded     money.Amount                 `json:"refunded"`
	Tax          money.Amount                 `json:"tax" doc:"The tax in paid, as receipts show it"`
	DebtsRaised  money.Amount                 `json:"debts_raised"`
	DebtsCleared money.Amount                 `json:"debts_cleared"`
	PassValue    money.Amount                 `json:"pass_value" doc:"What the tariff would have charged for the time that passes covered"`
	BaysCharged  money.Amount                 `json:"bays_charged" doc:"The part of charged that is for booked bays"`

	BaysSold       int64            `json:"bays_sold" doc:"Less those that were cancelled"`
	PassStays      int64            `json:"pass_stays"`
	Validations    map[string]int64 `json:"validations" doc:"How many of each were given"`
	Entries        int64            `json:"entries"`
	Exits          int64            `json:"exits"`
	MissedExits    int64            `json:"missed_exits"`
	ManualOpenings int64            `json:"manual_openings"`
	// CarSeconds is the time that cars spent inside in each hour of the wall clock.
	CarSeconds [24]int64 `json:"car_seconds_by_hour" doc:"The time that cars spent inside, in each hour of the lot's day"`
}

// Add adds other, or with a sign of -1 takes it away.
func (s *Sums) Add(other Sums, sign int64) {
	by := money.Amount(sign)
	s.Charged += by * other.Charged
	s.Paid += by * other.Paid
	s.Discounted += by * other.Discounted
	s.Waived += by * other.Waived
	s.Owed += by * other.Owed
	s.Overpaid += by * other.Overpaid
	s.Takings = merge(s.Takings, other.Takings, by)
	s.Refunded += by * other.Refunded
	s.Tax += by * other.Tax
	s.DebtsRaised += by * other.DebtsRaised
	s.DebtsCleared += by * other.DebtsCleared
	s.PassValue += by * other.PassValue
	s.BaysCharged += by * other.BaysCharged
	s.BaysSold += sign * other.BaysSold
	s.PassStays += sign * other.PassStays
	s.Validations = merge(s.Validations, other.Validations, sign)
	s.Entries += sign * other.Entries
	s.Exits += sign * other.Exits
	s.MissedExits += sign * other.MissedExits
	s.ManualOpenings += sign * other.ManualOpenings
	for hour, seconds := range other.CarSeconds {
		s.CarSeconds[hour] += sign * seconds
	}
}

func merge[K comparable, V ~int64](into, from map[K]V, sign V) map[K]V {
	if into == nil {
		into = map[K]V{}
	}
	for key, value := range from {
		into[key] += sign * value
	}
	maps.DeleteFunc(into, func(_ K, value V) bool { return value == 0 })
	return into
}

// Entry is what moved at one instant.
type Entry struct {
	At       time.Time
	Currency money.Currency
	Sums
}

// Unapplied is an online payment that went to no stay, such as a second one for an order.
func Unapplied(at time.Time, currency money.Currency, amount money.Amount) Entry {
	return Entry{at, currency, Sums{Paid: amount, Overpaid: amount, Takings: map[fact.Method]money.Amount{fact.Online: amount}}}
}

// UnappliedRefund gives back some or all of such a payment.
func UnappliedRefund(at time.Time, currency money.Currency, amount money.Amount) Entry {
	return Entry{at, currency, Sums{Paid: -amount, Overpaid: -amount, Refunded: amount}}
}
