package baypage

import (
	"fmt"
	"net/http"
	"net/netip"
	"testing"
	"time"

	"github.com/boomgate/boomgate/cloud/internal/bays"
)

func TestAClientsHoldsAreLimitedWhateverItClaims(t *testing.T) {
	v := newVenue(t)
	from := func(address, forwarded string) *driver {
		d := v.driver()
		d.address = address
		d.header.Set("X-Forwarded-For", forwarded)
		return d
	}
	first := from("198.51.100.7:1", "203.0.113.1").hold("B1", "B2", "B3", "B4").shows("Held for you")
	from("10.0.0.1:1", "203.0.113.2, 198.51.100.7").hold("B5", "B6", "B7", "B8").shows("Held for you")
	refused := from("[::ffff:198.51.100.7]:2", "203.0.113.3").hold("C1").want(http.StatusConflict, "It may hold 8 unpaid at once", `value="CARC1"`)
	from("10.0.0.1:1", "198.51.100.8").hold("C2").shows("Held for you")
	for range mostRepeats {
		refused.press("hold", "AB12").want(http.StatusConflict, "It may hold 8")
	}
	first.pay()
	refused.press("hold", "AB12").shows("Held for you")
}

func TestAnIPv6SiteIsOnlyAFewClients(t *testing.T) {
	site := map[string]bool{}
	for home := range 256 {
		at := func(subnet int) string {
			return holder(netip.MustParseAddr(fmt.Sprintf("2001:db8:1:%02x%02x::%x", home, subnet, subnet)))
		}
		if site[at(0)] = true; at(0) != at(255) {
			t.Fatalf("one /56 is both %s and %s", at(0), at(255))
		}
	}
	if len(site) != sharesOfASite || site[holder(netip.MustParseAddr("2001:db8:2::1"))] {
		t.Errorf("one /48 is %v", site)
	}
}

func TestNobodyHoldsABayForEver(t *testing.T) {
	v := newVenue(t)
	sitter := v.driver()
	for range mostRepeats {
		sitter.hold("B1").shows("Held for you")
		v.pass(15 * time.Minute)
	}
	for range mostRepeats {
		sitter.hold("B2", "B1").want(http.StatusConflict, "B1 has been held too often", "until 15:00")
	}
	sitter.hold("B2").shows("Held for you")
	v.driver().hold("B1").shows("Held for you")
	v.pass(135 * time.Minute)
	sitter.hold("B1").shows("Held for you")
}

func TestNobodyTakesAllTheBaysThatCostNothing(t *testing.T) {
	v := newVenue(t)
	v.schedule("Open day", 24*time.Hour, bays.Prices{bays.Standard: 0})
	d := v.driver()
	d.hold("B1", "B2", "B3", "B4").shows("Booked")
	d.hold("B5", "B6", "B7").shows("Booked")
	d.hold("C1", "C2").want(http.StatusConflict, "It may book 8 that cost nothing")
	d.hold("C1").shows("Booked")
	v.driver().hold("C2").shows("Booked")
}

func TestATallyIsBoundedAndKeepsWhatIsRecent(t *testing.T) {
	counts, now := newTally(), time.Now()
	count := func(client string) error {
		_, err := counts.count(client, bays.Booking{Bays: []bays.Booked{{Bay: "A1"}}}, bays.Limits{PerClient: 1, Hold: time.Minute}, now)
		return err
	}
	for n := range 3 * maxTallied {
		if err := count(fmt.Sprint(n)); err != nil {
			t.Fatal(err)
		}
	}
	if kept := len(counts.recent) + len(counts.older); kept > 2*maxTallied || count(fmt.Sprint(2*maxTallied-1)) == nil {
		t.Errorf("%d are kept, or a recent one is not", kept)
	}
}
