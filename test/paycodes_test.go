package test

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/boomgate/boomgate/internal/parking/paycode"
	"github.com/boomgate/boomgate/internal/sim/hardware"
	"github.com/boomgate/boomgate/internal/sim/qrscan"
	"github.com/boomgate/boomgate/internal/sim/rig"
	"github.com/boomgate/boomgate/sync/wire"
)

// codesGate is a gate with a keypad and a scanner at its exit.
type codesGate struct {
	*gate
	keypad, scanner io.Writer
}

// codesStartGate returns once the gate has fetched its key.
func (s *site) codesStartGate() (g codesGate, key paycode.Key) {
	g.gate = s.newGate(rig.Wiring{Gate: "north"})
	for name, device := range map[string]*io.Writer{"keypad": &g.keypad, "scanner": &g.scanner} {
		port, err := hardware.NewCamera(filepath.Join(g.Dir, name))
		must(s.t, err)
		s.t.Cleanup(func() { port.Close() })
		g.wire("out", fmt.Sprintf("%s = { port = %q }", name, name))
		*device = port
	}
	g.start()
	return g, g.codesAwaitKey()
}

func (g *gate) codesFile() string { return filepath.Join(g.Dir, "gate-data", "paycodes.json") }

func (g *gate) codesAwaitKey() paycode.Key {
	file := g.codesFile()
	eventually(g.t, func() error { _, err := os.Stat(file); return err })
	return decode[struct{ Key paycode.Key }](g.t, readFile(g.t, file)).Key
}

func (g codesGate) press(device io.Writer, keys string) {
	_, err := io.WriteString(device, keys)
	must(g.t, err)
}

func codesScan(t *testing.T, page string) string {
	t.Helper()
	text, err := qrscan.Read(page)
	must(t, err)
	return text
}

// codesBuy scans the exit's display, pays, and returns what a scanner reads on the phone.
func (s *site) codesBuy(g codesGate) string {
	s.t.Helper()
	path := strings.TrimPrefix(codesScan(s.t, get(s.t, g.Client, "/display/out")), s.URL)
	checkout := s.postForm(path, fmt.Sprint("amount=", fee)).want(http.StatusOK)
	order := regexp.MustCompile(`/order/(\w+)`).FindStringSubmatch(checkout.body)[1]
	code := codesScan(s.t, s.postForm("/pay/test/"+order, "").want(http.StatusOK).body)
	s.awaitPhonePage(path, paycode.Code(code).Spaced())
	return code
}

func TestPayCodesOpenAnOfflineGateAndAreOnePaymentWhenTheLinkReturns(t *testing.T) {
	t.Parallel()
	s := startPayingSite(t, holdOffline)
	overheard := subscribe(t, dial(t, s.brokerURL()), gateTopic("north", "down"))
	g, key := s.codesStartGate()
	handed, _ := nextMessage(t, overheard, func(m wire.Message) bool { return m.Key != nil })
	must(t, same("the key is readable on the broker", bytes.Contains(handed.Key.Sealed, key[:]), false))
	// Only a later subscriber can tell what a broker has kept, and is given that first.
	later := subscribe(t, dial(t, s.brokerURL()), gateTopic("north", "down"))
	publish(t, s.brokerURL(), gateTopic("north", "down"), false, []byte("{}"))
	eventually(t, func() error { return same("whether a message has come", len(later) > 0, true) })
	must(t, same("the broker has kept a message", (<-later).Retained(), false))
	g.cut()
	g.enter("BOOTH1", "KEYPAD2", "SCAN333", "CASH4444")
	typeAtBooth := func(code string) answer { return g.post("/api/v1/lanes/out/pay-code", `{"code":%q}`, code) }

	g.drive("out", "BOOTH1", "unpaid")
	used := s.codesBuy(g)
	typeAtBooth(strings.Map(func(digit rune) rune { return digit - '0' + '０' }, used)).want(http.StatusNoContent)
	g.awaitCar("out", "BOOTH1", "paid")
	typeAtBooth(used).wantProblem(http.StatusUnprocessableEntity, "used already")

	g.drive("out", "KEYPAD2", "unpaid")
	code := s.codesBuy(g)
	g.press(g.keypad, used+"#")
	eventually(t, func() error { return contains("the display", get(t, g.Client, "/display/out"), "Code refused") })
	g.press(g.keypad, "77*"+code[:4]+" 9\b"+code[4:]+"#")
	g.awaitCar("out", "KEYPAD2", "paid")
	g.wantPulses(4, 2)

	g.drive("out", "SCAN333", "unpaid")
	code = s.codesBuy(g)
	// A ticket is saved in the background. Without it, the car would need a fresh read.
	shown := g.stays("SCAN333")[0].ID.String()
	eventually(t, func() error { return contains("the saved tickets", readFile(t, g.codesFile()), shown) })
	g.crash()
	// A scanner repeats what is held before it.
	eventually(t, func() error {
		g.press(g.scanner, code+"\r\n")
		return same("verdict", g.lane("out").Car.Verdict, "paid")
	})

	g.drive("out", "CASH4444", "unpaid")
	s.codesBuy(g)
	g.takeCash("CASH4444", fee).want(http.StatusOK)
	g.awaitCar("out", "CASH4444", "paid")

	g.mend()
	s.awaitAgreement([]visit{
		{Plate: "BOOTH1", Exit: "paid", Paid: fee}, {Plate: "CASH4444", Exit: "paid", Paid: 2 * fee},
		{Plate: "KEYPAD2", Exit: "paid", Paid: fee}, {Plate: "SCAN333", Exit: "paid", Paid: fee},
	}, g.gate)
	g.wantPulses(4, 4)
	exceptions := get(t, s.Client, "/api/v1/exceptions")
	must(t, same("exceptions", strings.Count(exceptions, `"exception":`), 1))
	must(t, contains("the exception", exceptions, `"overpaid"`, `"refundable_amount":500`))
}
