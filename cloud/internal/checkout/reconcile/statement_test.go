package reconcile

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/boomgate/boomgate/cloud/internal/orders"
	"github.com/boomgate/boomgate/config"
)

func TestAStatementIsTheSameHoweverItIsWritten(t *testing.T) {
	want := list{payment("t1", 123450), refund("r1", "t1", 200)}
	for _, c := range []struct {
		file    string
		format  Format
		skipped int
	}{
		{file: "id,type,amount,currency,payment\nt1,payment,1234.50,CNY,\nr1,refund,2.00,CNY,t1\n"},
		{file: "March\r\n\r\nTransaction ID;Gross;Currency;Payment ID\r\nt1;1.234,50;cny\r\nr1;-2,00;cny;t1\r\nTotal;1.232,50\r\n"},
		{file: "\ufeff交易号,业务类型,金额（元）,原交易号\nt1,支付,\"¥1,234.50\",\nr1,退款,(2.00),t1\n", format: Format{Currency: "cny"}},
		{file: "id,amount,payment\nt1,123450,\nr1,-200,t1\n", format: Format{Currency: "CNY", Unit: config.MinorUnits}},
		{
			file:    "id,payment,type,status,amount,currency\nrow1,t1,Charge,Paid,1234.5,RMB\nr1,t1,Refund,Pending,-2,RMB\n,,Payout,,-9,RMB\nt2,,Charge,Failed,5,RMB\n",
			skipped: 2,
		},
	} {
		got, err := Read([]byte(c.file), c.format)
		if diff := cmp.Diff(Statement{want, c.skipped}, got, cmpopts.IgnoreFields(orders.Movement{}, "Row")); err != nil || diff != "" {
			t.Errorf("%q: %v (-want +got):\n%s", c.file, err, diff)
		}
	}
}

func TestAStatementsFaultsAreNamed(t *testing.T) {
	const header = "id,amount,currency,type,status\n"
	for file, want := range map[string]string{
		"id,amount\nt1,5":                  "such as currency=CNY",
		"id,net,currency\nt1,5,CNY":        "no column named amount",
		header + ",5,CNY,,":                "line 2, id: it is blank",
		header + "4.2E+27,5,CNY,,":         "line 2, id: a spreadsheet has rounded it",
		header + "t1,,CNY,,":               "line 2, amount: it is blank",
		header + "t1,5.5,JPY,,":            "line 2, amount: ",
		header + "t1,1.234,EUR,,":          "decimal=point",
		header + "t1,5,yuan,,":             "line 2, currency: ",
		header + "t1,5,CNY,chargeback,":    "line 2, type: ",
		header + "t1,-5,CNY,payment,":      "cannot be negative",
		header + "t1,5,CNY,payment,queued": "line 2, status: ",
	} {
		if _, err := Read([]byte(file), Format{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v, want %q", file, err, want)
		}
	}
}
