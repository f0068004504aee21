package test

import (
	"net/http"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/boomgate/boomgate/internal/sim/hardware"
	"github.com/boomgate/boomgate/internal/sim/rig"
)

// startBoxOffice starts a site whose drivers can pay for bays until a slot starts.
func startBoxOffice(t *testing.T, keys string) *site {
	t.Helper()
	s := newSite(t)
	s.tables = rig.TestCheckout
	s.start()
	s.putLot(rig.Lot{Keys: holdOffline + "\nbays.close_before = \"0s\"\npay_url = \"" + s.URL + "\"\n" + keys})
	return s
}

// putOnSale sells two rows of four bays, from one time from now until another.
func (s *site) putOnSale(zone string, from, until time.Duration) rig.Sale {
	s.t.Helper()
	now := time.Now()
	sale, err := s.PutOnSale(s.t.Context(), s.cupFinal(zone, now.Add(from), now.Add(until)))
	must(s.t, err)
	return sale
}

func (s *site) cupFinal(zone string, start, end time.Time) rig.Event {
	return rig.Event{Lot: s.lot.Name(), Name: "Cup final", Zone: zone, Plan: []string{"ssss", "ssss"}, Start: start, End: end, Price: 3000}
}

// buyEndingSoon buys a bay in a slot that ends as soon as can be, and returns when. If the machine is too slow for that slot, it tries a later one.
func (s *site) buyEndingSoon(zone, bay, plate string) time.Time {
	s.t.Helper()
	for lead := 2 * time.Second; ; lead *= 2 {
		start := time.Now().Truncate(time.Second).Add(lead)
		end := start.Add(time.Second)
		sale, err := s.PutOnSale(s.t.Context(), s.cupFinal(zone, start, end))
		if err == nil {
			_, err = sale.Buy(s.t.Context(), bay, plate)
		}
		if time.Now().Before(start) || lead > time.Minute {
			must(s.t, err)
			return end
		}
		time.Sleep(time.Until(end))
	}
}

func (s *site) buyBay(sale rig.Sale, bay, plate string) (booking string) {
	s.t.Helper()
	booking, err := sale.Buy(s.t.Context(), bay, plate)
	must(s.t, err)
	return booking
}

func (g *gate) awaitFull(booked int) {
	g.t.Helper()
	eventually(g.t, func() error {
		status := g.status()
		return same("free spaces and booked bays", []int{*status.Free, status.Booked}, []int{0, booked})
	})
}

func TestABookedCarEntersAFullOfflineGateAndAnotherPaysForItsOverstay(t *testing.T) {
	t.Parallel()
	s := startBoxOffice(t, "capacity = 2")
	g := s.newGate(rig.Wiring{Gate: "north"})
	sign, err := hardware.NewSign(filepath.Join(g.Dir, "sign"))
	must(t, err)
	t.Cleanup(func() { sign.Close() })
	g.wire("in", `sign = { driver = "led", port = "sign" }`)
	g.start()
	g.awaitVersion(1)
	g.enter("HWA265")
	end := s.buyEndingSoon("Arena", "A1", "HWA265")
	// The feed is in order, so a gate that keeps this bay has the earlier booking too.
	s.buyBay(s.putOnSale("Arena", 20*time.Minute, 3*time.Hour), "B3", "KLM481")
	g.awaitFull(1)
	g.cut()
	g.drive("in", "STRANGER7", "full")
	g.enter("KLM481")
	eventually(t, func() error { return same("the sign", strings.Join(sign.Lines(), "|"), "KLM481|Bay B3|Drive on|Arena") })
	must(t, same("bays kept, and due within the slot", []int{g.status().Booked, int(g.stays("KLM481")[0].Due)}, []int{0, 0}))

	g.crash()
	time.Sleep(time.Until(end))
	must(t, same("due for the overstay", g.drive("out", "HWA265", "unpaid").Due, fee))
	g.awaitPage("/", "Bay A1, Arena", "booking ended at")
	g.mend()
	_, paid, err := s.PayOnPage(t.Context(), s.lot.Name(), "HWA265")
	must(t, err)
	must(t, same("asked on the pay page", int(paid), fee))
	g.awaitCar("out", "HWA265", "paid")
	s.awaitAgreement([]visit{{Plate: "HWA265", Exit: "paid", Paid: fee}, {Plate: "KLM481"}}, g)
	g.wantPulses(2, 1)
}

func TestANewGateHonoursBookingsAndTheirCancelling(t *testing.T) {
	t.Parallel()
	s := startBoxOffice(t, "capacity = 3")
	sale := s.putOnSale("Arena", 20*time.Minute, 3*time.Hour)
	s.buyBay(sale, "A1", "KLM481")
	s.buyBay(sale, "A2", "HWA265")
	cancelled := s.buyBay(sale, "A3", "ZTE907")
	g := s.startGate("north")
	g.awaitFull(3)

	g.enter("KLM481", "ZTE907")
	g.awaitFull(1)
	s.setRight(http.MethodPost, "/bookings/"+cancelled+"/cancel", "")
	eventually(t, func() error { return same("due once it is cancelled", int(g.stays("ZTE907")[0].Due), fee) })
	g.awaitSynced()
	page := call(t, rig.Client{URL: s.URL}, http.MethodGet, "/pay/central/stay/"+g.stays("KLM481")[0].ID.String(), "")
	must(t, contains("the pay page", page.want(http.StatusOK).body, "Covered by your booking"))
	g.drive("out", "KLM481", "pass")
	g.awaitFull(2)
	s.awaitAgreement([]visit{{Plate: "KLM481", Exit: "pass"}, {Plate: "ZTE907", Due: fee}}, g)
}
