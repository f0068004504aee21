package paycode_test

import (
	"fmt"
	"path"
	"testing"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/internal/parking/money"
	"github.com/boomgate/boomgate/internal/parking/paycode"
)

var (
	key    = paycode.KeyOf([]byte("secret"), "central", "north", "")
	ticket = paycode.Ticket{Gate: "north", Stay: uuid.MustParse("0198c6a2-7e0b-7c3d-9f41-5b2a8d6e1c70"), Amount: 1500, Currency: "CNY"}
)

func TestATicketComesBackFromItsPathAndItsReference(t *testing.T) {
	largest := ticket
	largest.Amount, largest.Paid = money.Max, money.Max
	for _, want := range []paycode.Ticket{ticket, largest} {
		opened, err := key.Open("north", path.Base(key.Path("central", want)))
		named, ok := paycode.OfReference(want.Reference())
		if err != nil || !ok || opened != want || named != want {
			t.Errorf("%v came back as %v (%v) and %v", want, opened, err, named)
		}
	}
	// That is the most that a QR code of 41 modules holds.
	if address := "https://pay.central-parking.example" + key.Path("central", ticket); len(address) > 106 {
		t.Errorf("%s has %d bytes", address, len(address))
	}
}

func TestAChangedOrShortenedTicketIsRefused(t *testing.T) {
	text := path.Base(key.Path("central", ticket))
	for i := range text {
		other := "A"
		if text[i] == 'A' {
			other = "B"
		}
		for _, bad := range []string{text[:i], text[:i] + other + text[i+1:]} {
			if got, err := key.Open("north", bad); err == nil {
				t.Errorf("%s was opened as %v", bad, got)
			}
		}
	}
	if _, err := key.Open("south", text); err == nil {
		t.Error("it was opened as another gate's")
	}
}

func TestACodeIsBoundToItsKeyGateStayAndAmount(t *testing.T) {
	code := key.Code(ticket)
	if _, valid := paycode.Parse(string(code)); !valid || !key.Accepts(ticket, code) {
		t.Fatalf("%q is not accepted", code)
	}
	for _, change := range []func(*paycode.Ticket){
		func(t *paycode.Ticket) { t.Gate = "south" }, func(t *paycode.Ticket) { t.Stay[15]++ }, func(t *paycode.Ticket) { t.Amount++ },
		func(t *paycode.Ticket) { t.Paid++ }, func(t *paycode.Ticket) { t.Currency = "JPY" },
	} {
		other := ticket
		if change(&other); key.Accepts(other, code) || other.Reference() == ticket.Reference() {
			t.Errorf("%v has the same code or reference", other)
		}
	}
	for i, of := range [][4]string{{"other", "central", "north", ""}, {"secret", "mall", "north", ""}, {"secret", "central", "south", ""}, {"secret", "central", "north", "new"}} {
		if paycode.KeyOf([]byte(of[0]), of[1], of[2], of[3]).Accepts(ticket, code) {
			t.Errorf("key %d accepts it", i)
		}
	}
	if got := fmt.Sprintf("%v %x %+v", key, key, &key); got != "(secret) (secret) (secret)" {
		t.Errorf("the key prints as %s", got)
	}
}

func TestACodeIsReadAsPeopleTypeIt(t *testing.T) {
	for _, typed := range []string{"01234567", " 0123 4567\n", "0123-4567", "０１２３　４５６７", "\ufeff0123\u00a04567"} {
		if code, valid := paycode.Parse(typed); !valid || code != "01234567" {
			t.Errorf("%q was read as %q", typed, code)
		}
	}
	for _, typed := range []string{"", "0123456", "012345678", "012x4567", "+1234567"} {
		if _, valid := paycode.Parse(typed); valid {
			t.Errorf("%q was taken for a code", typed)
		}
	}
}
