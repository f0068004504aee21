package config

import (
	"fmt"
	"net/url"
	"strings"
	"time"

	"github.com/boomgate/boomgate/internal/bounds"
)

// Passback says what happens to a pass's car that comes to an entry while it is on record as inside.
type Passback string

// The kinds of anti-passback.
const (
	// PassbackSoft admits it, and ends its old stay as a missed exit.
	PassbackSoft Passback = "soft"
	// PassbackHard keeps it waiting for staff, or for the pass to be reset.
	PassbackHard Passback = "hard"
)

// Validation is a discount that a shop may give its customers. It has one of Time, Percent and Amount.
type Validation struct {
	ID string `toml:"id,required"`
	// Name is what drivers see. It defaults to ID.
	Name string `toml:"name"`
	// Time prices the stay as if it had begun that much later.
	Time    time.Duration `toml:"time"`
	Percent float64       `toml:"percent"`
	Amount  Price         `toml:"amount"`
	// Quota is how many stays may have it in each day or month of the lot's, or 0 for any number.
	Quota int         `toml:"quota"`
	Per   QuotaPeriod `toml:"per"`
}

// QuotaPeriod is when a quota starts afresh.
type QuotaPeriod string

// The periods.
const (
	QuotaDaily   QuotaPeriod = "day"
	QuotaMonthly QuotaPeriod = "month"
)

const maxValidations, maxReceiptLines, maxPayURL = 200, 8, 200

func (v *Validation) setDefaults() { v.Per = QuotaMonthly }

func (l *Lot) checkRights(r *report) {
	oneOf(r, "passback", l.Passback, PassbackSoft, PassbackHard)
	if len(l.Validations) > maxValidations {
		r.add("validation", "is over the limit of %d items", maxValidations)
	}
	if len(l.Validations) > 0 && l.Provider != "" {
		r.add("validation", "a provider prices its own lot, so nothing can be taken off here")
	}
	ids := claims{}
	for i := range l.Validations {
		v, at := &l.Validations[i], key("validation").item(i)
		r.check(at.dot("id"), CheckID(v.ID))
		ids.claim(r, at.dot("id"), fmt.Sprintf("the id %.70q", v.ID))
		if v.Name == "" {
			v.Name = v.ID
		}
		checkName(r, at.dot("name"), v.Name)
		between(r, at.dot("quota"), v.Quota, 0, 1_000_000)
		oneOf(r, at.dot("per"), v.Per, QuotaDaily, QuotaMonthly)
		l.checkDiscount(r, at, *v)
	}
}

func (l *Lot) checkDiscount(r *report, at key, v Validation) {
	kinds := 0
	if r.has(at.dot("time")) {
		kinds++
		between(r, at.dot("time"), v.Time, time.Second, bounds.MaxValidation)
	}
	if r.has(at.dot("percent")) {
		kinds++
		between(r, at.dot("percent"), v.Percent, 0.001, 100)
	}
	if r.has(at.dot("amount")) {
		kinds++
		l.checkPrice(r, at.dot("amount"), v.Amount)
	}
	if kinds != 1 {
		r.add(at, "needs exactly one of time, percent and amount")
	}
}

func (l *Lot) checkPaying(r *report) {
	l.checkOptionalPrice(r, "waive_top_up_below", l.WaiveTopUpBelow)
	if r.has("pay_url") {
		r.check("pay_url", checkPublicURL(&l.PayURL))
	}
	if len(l.Receipt) > maxReceiptLines {
		r.add("receipt", "is over the limit of %d lines", maxReceiptLines)
	}
	for i, line := range l.Receipt {
		checkName(r, key("receipt").item(i), line)
	}
}

// checkPublicURL checks an address that phones are sent to, and drops its last slash.
func checkPublicURL(address *string) error {
	*address = strings.TrimRight(strings.TrimSpace(*address), "/")
	u, err := url.Parse(*address)
	if err != nil || len(*address) > maxPayURL || u.Scheme != "https" && u.Scheme != "http" || u.Host == "" || *address != u.Scheme+"://"+u.Host {
		return fmt.Errorf(`%.70q is not a site's address with no path, such as "https://pay.example.com"`, *address)
	}
	return nil
}
