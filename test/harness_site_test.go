package test

import (
	"fmt"
	"testing"

	"github.com/boomgate/boomgate/internal/parking/stay"
	"github.com/boomgate/boomgate/internal/sim/rig"
)

// site is a cloud with a broker and a database of its own, and one lot.
type site struct {
	// CloudProcess is the latest run. Its API moves to another port with each.
	*rig.CloudProcess
	t *testing.T
	backEnd
	dir string
	lot rig.Lot
	// tables are more lines for the cloud file, read at each start. They come first, so they may begin with top-level keys.
	tables string
}

// newSite starts nothing but the back end.
func newSite(t *testing.T) *site {
	t.Helper()
	return &site{t: t, backEnd: newBackEnd(t), dir: t.TempDir()}
}

// startSite starts a cloud and gives it a lot file.
func startSite(t *testing.T, lot rig.Lot) *site {
	t.Helper()
	s := newSite(t)
	s.start()
	s.putLot(lot)
	return s
}

// start runs the cloud, for the first time or again.
func (s *site) start() {
	s.t.Helper()
	file, err := rig.WriteCloudFile(s.dir, s.tables+"\n"+s.cloudTables())
	must(s.t, err)
	s.CloudProcess, err = rig.StartCloud(s.t.Context(), program("boomgate-cloud"), file)
	must(s.t, err)
	supervise(s.t, "the cloud", s.Process)
}

func (s *site) putLot(lot rig.Lot) {
	s.t.Helper()
	s.lot = lot
	must(s.t, s.SetUp(s.t.Context(), lot))
}

func (s *site) register(gateID string) {
	s.t.Helper()
	must(s.t, s.SetUp(s.t.Context(), s.lot, gateID))
}

// newGate registers a gate and wires it to the broker by a cable that can be cut. It has no lot file of its own.
func (s *site) newGate(wiring rig.Wiring) *gate {
	s.t.Helper()
	s.register(wiring.Gate)
	cable, err := rig.NewCable(s.brokerURL())
	must(s.t, err)
	s.t.Cleanup(func() { cable.Close() })
	wiring.Uplink = rig.Uplink(cable.URL())
	g := newGate(s.t, wiring)
	g.cable = cable
	return g
}

// startGate returns a new gate once it has the lot file and is in sync.
func (s *site) startGate(id string) *gate {
	s.t.Helper()
	g := s.newGate(rig.Wiring{Gate: id})
	g.start()
	g.awaitVersion(max(s.lot.Version, 1))
	g.awaitSynced()
	return g
}

// stays lists what the cloud holds for a plate, or for every plate if that is empty.
func (s *site) stays(plate string) []stay.Summary {
	s.t.Helper()
	stays, err := s.Stays(s.t.Context(), s.lot.Name(), plate)
	must(s.t, err)
	return stays
}

// order waits for a car's entry to reach the cloud, and asks for its order.
func (s *site) order(plate string) (order rig.Order) {
	s.t.Helper()
	eventually(s.t, func() (err error) {
		stays := s.stays(plate)
		if len(stays) == 0 {
			return fmt.Errorf("the cloud has no stay of %s", plate)
		}
		order, err = s.Order(s.t.Context(), stays[0].ID)
		return err
	})
	return order
}

func (s *site) notify(notice rig.Notice) rig.Receipt {
	s.t.Helper()
	receipt, err := s.Notify(s.t.Context(), notice.JSON())
	must(s.t, err)
	return receipt
}

// pay pays by phone what a car owes.
func (s *site) pay(plate string) {
	s.t.Helper()
	must(s.t, same("receipt", s.notify(s.order(plate).Paid()), rig.Receipt{Honoured: true}))
}

// awaitAgreement waits until the cloud and the gates list the very same stays, and these are the visits wanted.
func (s *site) awaitAgreement(want []visit, gates ...*gate) {
	s.t.Helper()
	eventually(s.t, func() error {
		inCloud := s.stays("")
		for _, g := range gates {
			if err := same("stays at gate "+g.id+", against the cloud's", g.stays(""), inCloud); err != nil {
				return err
			}
		}
		return sameVisits(inCloud, want)
	})
}
