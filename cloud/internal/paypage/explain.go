package paypage

import (
	"strings"

	"github.com/boomgate/boomgate/cloud/internal/phone"
	"github.com/boomgate/boomgate/internal/parking/money"
	"github.com/boomgate/boomgate/internal/parking/stay"
)

// explain leaves out the currency, which the total gives.
func (v *visit) explain(s stay.Stay, b stay.Bill, due money.Amount) (lines []phone.Line) {
	for _, part := range v.fees().Explain(s, b, due) {
		lines = append(lines, phone.Line{Name: part.Text, Value: strings.Replace(s.Currency.Number(part.Amount), "-", "−", 1)})
	}
	return lines
}
