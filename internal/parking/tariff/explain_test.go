package tariff_test

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/boomgate/boomgate/internal/parking/tariff"
)

func TestAnExplanationHasThePricesLines(t *testing.T) {
	says := map[tariff.Rule]string{
		tariff.FreeStay: "free for", tariff.FreeStart: "the first", tariff.FreeHours: "nothing is", tariff.Units: " × ", tariff.FlatFee: "flat fee",
		tariff.BandCap: ": capped", tariff.StayCap: "for the stay", tariff.PeriodCap: " in ", tariff.Multiple: "times", tariff.AddedTax: "%", tariff.Rounding: "rounding",
	}
	rapid.Check(t, func(t *rapid.T) {
		rules, enter := anyTariff(t), anyEntry(t)
		leave := enter.Add(anySpan.Draw(t, "length"))
		lines, parts := rules.Price(enter, leave).Lines, rules.Explain(enter, leave)
		if len(parts) != len(lines) {
			t.Fatalf("%+v explains %+v", parts, lines)
		}
		for i, part := range parts {
			text := lines[i].Text
			priced := part.Price == 0 || strings.Contains(text, rules.Currency.Number(part.Price))
			if part.Amount != lines[i].Amount || !priced || !strings.HasPrefix(text, part.Band) || !strings.Contains(text, says[part.Rule]) {
				t.Fatalf("%+v explains %+v", part, lines[i])
			}
		}
	})
}
