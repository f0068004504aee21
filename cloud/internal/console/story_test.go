package console

import (
	"slices"
	"testing"

	"github.com/boomgate/boomgate/config"
)

func TestEveryFactReasonMethodAndExceptionHasItsWords(t *testing.T) {
	const facts = "../../../internal/parking/fact/*.go"
	// These are about no one stay.
	lotWide := []string{"tariff", "fire", "counted", "pass", "booked", "blocked", "held", "shift_opened", "shift_closed", "gap", "erased", "wiped"}
	for prefix, codes := range map[string][]string{
		"fact_":      slices.DeleteFunc(foundIn(t, facts, `Kind = "(\w+)"`), func(kind string) bool { return slices.Contains(lotWide, kind) }),
		"reason_":    foundIn(t, facts, `Reason = "(\w+)"`),
		"method_":    foundIn(t, facts, `Method = "(\w+)"`),
		"exception_": foundIn(t, "../orders/notice.go", `Exception = "(\w+)"`),
		"breaker_":   foundIn(t, "../../notify/breaker.go", `Breaker = "(\w+)"`),
	} {
		for _, code := range codes {
			if _, ok := catalogue.Find(config.English, message(prefix+code)); !ok {
				t.Errorf("there is no message %s%s", prefix, code)
			}
		}
	}
}
