package intake

import (
	"strings"
	"testing"
	"time"

	"github.com/boomgate/boomgate/cloud/internal/orders"
	"github.com/boomgate/boomgate/config"
)

var theirFormat = config.NoticeFormat{
	Fields:     config.NoticeFields{ID: "trade_no", Order: "data.order", Amount: "data.total", Currency: "cur"},
	AmountUnit: config.MajorUnits, Currency: "CNY",
}

func TestNoticesAreReadExactly(t *testing.T) {
	at := time.Date(2026, 3, 1, 8, 30, 0, 0, time.UTC)
	for _, c := range []struct {
		format config.NoticeFormat
		record string
		want   orders.Notice
	}{
		{config.StandardNotice(), `{"id":"a","order":"O","amount":500,"currency":"CNY","paid_at":"2026-03-01T08:30:00Z","more":[]}`, orders.Notice{ID: "a", Order: "O", Amount: 500, Currency: "CNY", PaidAt: at}},
		{config.StandardNotice(), "\ufeff" + `{"id":90071992547409931234,"order":"O","amount":"500","currency":"eur","paid_at":null}` + "\r\n", orders.Notice{ID: "90071992547409931234", Order: "O", Amount: 500, Currency: "EUR"}},
		{theirFormat, `{"trade_no":"a","data":{"order":"O","total":19.99},"paid_at":17,"":"x"}`, orders.Notice{ID: "a", Order: "O", Amount: 1999, Currency: "CNY"}},
		{theirFormat, `{"trade_no":"a","data.order":"O","data.total":"500.00","cur":"JPY"}`, orders.Notice{ID: "a", Order: "O", Amount: 500, Currency: "JPY"}},
		{theirFormat, `{"trade_no":"a","data":{"order":"O","total":"010.5"},"cur":"KWD"}`, orders.Notice{ID: "a", Order: "O", Amount: 10500, Currency: "KWD"}},
		{config.StandardNotice(), `{"id":"a","order":"O","amount":"000000000500","currency":"CNY"}`, orders.Notice{ID: "a", Order: "O", Amount: 500, Currency: "CNY"}},
	} {
		if got, err := Decode([]byte(c.record), c.format); err != nil || got != c.want {
			t.Errorf("%s: got %+v, %v", c.record, got, err)
		}
	}
}

func TestAnUnusableNoticeNamesItsFault(t *testing.T) {
	check := func(format config.NoticeFormat, good string, edits [][3]string) {
		for _, edit := range edits {
			record := strings.Replace(good, edit[0], edit[1], 1)
			if _, err := Decode([]byte(record), format); err == nil || !strings.HasPrefix(err.Error(), edit[2]) {
				t.Errorf("%.100s: got %v, want %s", record, err, edit[2])
			}
		}
	}
	const good = `{"id":"X","order":"O","amount":500,"currency":"CNY"}`
	check(config.StandardNotice(), good, [][3]string{
		{good, "", "it is not a JSON object"},
		{good, "[" + good + "]", "it is not a JSON object"},
		{"X", "\xff", "id: it holds characters"},
		{"X", strings.Repeat("x", orders.MaxNoticeSize), "it is over the limit"},
		{"X", strings.Repeat("x", 256), "id: it is over the limit"},
		{"X", `\u0000`, "id: it holds characters"},
		{`"O"`, "{}", "order: it is missing"},
		{"CNY", "", "currency: it is missing"},
		{"500", "null", "amount: it is missing"},
		{"500", "-500", `amount: "-500" is not an amount`},
		{"500", "5e2", `amount: "5e2" is not an amount`},
		{"500", "5.00", "amount: 5.00 has a decimal point"},
		{"500", "1000000000000001", "amount: it is not a whole number"},
		{"}", `,"paid_at":1772353800}`, "paid_at: "},
		{"}", `,"paid_at":"9999-01-01T00:00:00Z"}`, "paid_at: "},
	})
	check(theirFormat, `{"trade_no":"a","data":{"order":"O","total":5.00},"cur":"CNY"}`, [][3]string{
		{"5.00", "5.001", "data.total: it is not a whole number"},
		{"CNY", "ZZZ", "data.total: the decimals of currency"},
		{`"data"`, `"other"`, "data.order: it is missing"},
	})
}
