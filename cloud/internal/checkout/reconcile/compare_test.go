package reconcile

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/boomgate/boomgate/cloud/internal/orders"
	"github.com/boomgate/boomgate/internal/parking/money"
)

func payment(id string, amount money.Amount) orders.Movement {
	return orders.Movement{Type: orders.In, ID: id, Amount: amount, Currency: "CNY"}
}

func refund(id, of string, amount money.Amount) orders.Movement {
	return orders.Movement{Type: orders.Out, ID: id, Payment: of, Amount: amount, Currency: "CNY"}
}

func with(m orders.Movement, change func(*orders.Movement)) orders.Movement {
	change(&m)
	return m
}

func optional(m orders.Movement) orders.Movement {
	return with(m, func(m *orders.Movement) { m.Optional = true })
}

type list = []orders.Movement

func compare(ours, theirs list) Result {
	p := newPairing()
	for i := range ours {
		ours[i].Key = fmt.Sprint(i)
	}
	p.addEntries(ours, false)
	p.addLines(theirs, false)
	p.pairByID()
	p.pairByAmount()
	return p.result(Period{})
}

func TestEachDifferenceIsNamed(t *testing.T) {
	ofOrder := func(id string) orders.Movement {
		return with(payment("a", 500), func(m *orders.Movement) { m.Order = id })
	}
	for _, c := range []struct {
		name         string
		ours, theirs list
		want         []string
	}{
		{"agreement", list{ofOrder("A"), refund("r", "a", 100)}, list{refund("r", "", 100), payment("a", 500)}, nil},
		{"theirs only", nil, list{payment("a", 500)}, []string{"not_in_ledger: The payment a of 5.00 CNY is in the statement, but not in the ledger."}},
		{"ours only", list{refund("r", "a", 100), optional(payment("b", 1))}, nil, []string{"not_in_statement: The refund r of 1.00 CNY is in the ledger, but not in the statement."}},
		{"twice", list{payment("a", 500)}, list{payment("a", 500), payment("a", 500)}, []string{"listed_twice: The payment a of 5.00 CNY is in the statement more than once."}},
		{"amount", list{optional(payment("a", 500))}, list{payment("a", 501)}, []string{"other_amount: The payment a of 5.01 CNY is 5.00 CNY in the ledger."}},
		{
			"currency", list{payment("a", 500)}, list{with(payment("a", 500), func(m *orders.Movement) { m.Currency = "JPY" })},
			[]string{"other_currency: The payment a of 500 JPY is 5.00 CNY in the ledger."},
		},
		{"order", list{ofOrder("A")}, list{ofOrder("B")}, []string{"other_order: The payment a of 5.00 CNY is for order B in the statement, and for A in the ledger."}},
		{"a refund whose id we lack", list{optional(refund("", "a", 100))}, list{refund("r", "a", 100)}, nil},
		{
			"refunds under their payment's id", list{optional(refund("", "a", 100)), refund("r", "a", 100), refund("s", "a", 100)},
			list{refund("a", "", 100), refund("a", "", 100)}, nil,
		},
		{
			"a refund by hand beside ours", list{refund("r", "a", 100)}, list{refund("hand", "a", 100), refund("r", "a", 100)},
			[]string{"not_in_ledger: The refund hand of 1.00 CNY is in the statement, but not in the ledger."},
		},
	} {
		var got []string
		for _, d := range compare(c.ours, c.theirs).Differences {
			got = append(got, fmt.Sprint(d.Kind, ": ", d.Text))
		}
		if diff := cmp.Diff(c.want, got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", c.name, diff)
		}
	}
}

func TestTheDifferencesExplainTheGapBetweenTheTotals(t *testing.T) {
	for seed := range uint64(200) {
		dice := rand.New(rand.NewPCG(seed, 0))
		ours, theirs, spoilt := list{payment("first", 1)}, list{payment("first", 1)}, 0
		for i := range 30 {
			m := payment(fmt.Sprint("p", i), money.Amount(1+dice.IntN(3)))
			if dice.IntN(3) == 0 {
				m = refund(fmt.Sprint("r", i), fmt.Sprint("p", dice.IntN(3)), m.Amount)
			}
			ours, theirs, spoilt = append(ours, m), append(theirs, m), spoilt+1
			switch dice.IntN(10) {
			case 0:
				ours = ours[:len(ours)-1]
			case 1:
				theirs = theirs[:len(theirs)-1]
			case 2:
				theirs = append(theirs, m)
			case 3:
				theirs[len(theirs)-1].Amount++
			default:
				spoilt--
			}
		}
		dice.Shuffle(len(theirs), func(i, j int) { theirs[i], theirs[j] = theirs[j], theirs[i] })
		result := compare(ours, theirs)
		left := result.Totals[0]
		for _, d := range result.Differences {
			if d.Statement != nil {
				left.Ledger.add(*d.Statement)
			}
			if d.Ledger != nil && d.Kind != ListedTwice {
				left.Statement.add(*d.Ledger)
			}
		}
		if len(result.Differences) != spoilt || left.Ledger != left.Statement {
			t.Fatalf("seed %d: %d differences for %d faults, which leave %+v", seed, len(result.Differences), spoilt, left)
		}
	}
}

func TestDifferencesAsCSV(t *testing.T) {
	zone := time.FixedZone("", 8*3600)
	result := compare(
		list{with(payment("4200001234567890123", 500), func(m *orders.Movement) { m.Lot, m.At = "central", time.Date(2026, 3, 1, 20, 0, 0, 0, time.UTC) })},
		list{with(refund("=1+1", "a", 1250), func(m *orders.Movement) { m.Currency, m.Row = "KWD", 7 })},
	)
	result.From = result.From.In(zone)
	var file strings.Builder
	if err := result.WriteCSV(&file); err != nil {
		t.Fatal(err)
	}
	want := []string{
		"\ufeffkind,type,id,payment,order,lot,at,ledger_amount,ledger_currency,statement_amount,statement_currency,statement_row,text",
		`not_in_ledger,refund,'=1+1,a,,,,,,1.250,KWD,7,"The refund =1+1 of 1.250 KWD is in the statement, but not in the ledger."`,
		`not_in_statement,payment,'4200001234567890123,,,central,2026-03-02 04:00:00,5.00,CNY,,,,"The payment 4200001234567890123 of 5.00 CNY is in the ledger, but not in the statement."`,
		"",
	}
	if diff := cmp.Diff(want, strings.Split(file.String(), "\r\n")); diff != "" {
		t.Error(diff)
	}
}
