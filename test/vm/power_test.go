//go:build vm

package vm

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/boomgate/boomgate/internal/parking/stay"
	"github.com/boomgate/boomgate/sync/wire"
)

const carsPerCut = 30

// traffic knows from the relay board, outside the machine, which cars were let in. Each must be on record.
type traffic struct {
	*machine
	sent     int
	admitted []string
}

func TestPowerCutsLoseNoCarThatWasLetIn(t *testing.T) {
	t.Parallel()
	m := newMachine(t, packageFile("boomgate", "amd64"))
	m.sh("dpkg -i boomgate_*.deb")
	m.init(",,,3,,entry,,2,,,,,,EUR,Europe/Dublin,2.50,")
	m.sh(`echo 'open.pulse = "100ms"' >>/etc/boomgate/gate.toml; systemctl enable --now boomgate; sync`)
	cars := &traffic{machine: m}

	for cut := range *cuts {
		// The first cut comes with a pulse, and the others ever later in the next car's commit.
		lost := cars.driveIntoACut(time.Duration(cut) * 10 * time.Millisecond)
		t.Logf("cut %d: %d of %d cars lost", cut+1, len(lost), len(cars.admitted))
		must(t, is("cars lost", lost, "[]"))
		must(t, is("alarms", fromGate[wire.GateStatus](m, "/status").Alarms, "[]"))
	}

	// The control is the same program, with a kernel that answers its syncs and does nothing.
	m.override("SystemCallFilter=", "SystemCallFilter=~fsync:0 fdatasync:0")
	m.sh("systemctl restart boomgate; sync")
	lost := cars.driveIntoACut(0)
	t.Logf("without fsync: %d of %d more cars lost", len(lost), carsPerCut)
	if len(lost) == 0 {
		t.Error("the control lost nothing, so these cuts prove nothing")
	}
}

func (c *traffic) send() (plate string) {
	c.sent++
	// No two plates in a row are alike enough to be one car.
	plate = fmt.Sprintf("%c%[1]c%03d%[1]c", "ACEHKMPX"[c.sent%8], c.sent)
	must(c.t, c.camera.Send(plate))
	return plate
}

// driveIntoACut returns the cars that were let in, and are not on record after the next boot.
func (c *traffic) driveIntoACut(intoNextCar time.Duration) (lost []string) {
	t := c.t
	c.await(askGate+"/status", `"alarms":[]`)
	pulsed := make(chan int, carsPerCut)
	c.board.OnPulse(func(line int) { pulsed <- line })
	for range carsPerCut {
		eventually(t, func() error { return is("the relay is closed", c.board.Active(0), "false") })
		plate := c.send()
		select {
		case <-pulsed:
			c.admitted = append(c.admitted, plate)
		case <-time.After(patience):
			t.Fatalf("%s was not let in:\n%s", plate, c.sh("journalctl -n 50 -u boomgate"))
		}
	}
	if intoNextCar > 0 {
		time.Sleep(200 * time.Millisecond)
		plate := c.send()
		time.Sleep(intoNextCar)
		c.cutPower()
		// The board may still be reading what was sent to it.
		select {
		case <-pulsed:
			c.admitted = append(c.admitted, plate)
		case <-time.After(time.Second):
		}
	}
	c.cutPower()
	c.boot()

	records := map[string]int{}
	for _, s := range fromGate[stay.List](c.machine, "/stays?limit=1000").Stays {
		records[string(s.Plate)]++
		must(t, is("records of "+string(s.Plate), records[string(s.Plate)], "1"))
	}
	must(t, is("pulses during the boot", len(pulsed), "0"))
	return slices.DeleteFunc(slices.Clone(c.admitted), func(plate string) bool { return records[plate] > 0 })
}
