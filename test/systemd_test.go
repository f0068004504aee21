package test

import (
	"net"
	"os"
	"testing"
	"time"

	"github.com/boomgate/boomgate/internal/sim/rig"
)

func TestAgentReportsToSystemd(t *testing.T) {
	t.Parallel()
	// A socket's path must be short, and a test's own folder holds its name.
	scratch, err := rig.NewScratch("")
	must(t, err)
	defer scratch.Close()
	socket, err := net.ListenPacket("unixgram", scratch.Path("notify"))
	must(t, err)
	defer socket.Close()
	next := func() string {
		t.Helper()
		buffer := make([]byte, 4096)
		n, _, err := socket.ReadFrom(buffer)
		must(t, err)
		return string(buffer[:n])
	}
	awaitMessage := func(parts ...string) {
		t.Helper()
		eventually(t, func() error { return contains("the message", next(), parts...) })
	}
	must(t, socket.SetDeadline(time.Now().Add(patience)))

	// Neither a dead network nor a missing camera may keep systemd waiting, or starve its watchdog.
	g := newGate(t, rig.Wiring{Gate: "north", Lot: &rig.Lot{}, Uplink: rig.Uplink(deadBroker(t))})
	must(t, g.Out.Unplug())
	command := program("boomgate").Command("run", "--config", g.GateFile)
	command.Env = []string{"NOTIFY_SOCKET=" + scratch.Path("notify"), "WATCHDOG_USEC=600000"}
	agent, err := rig.Start(command)
	must(t, err)
	supervise(t, "the gate", agent)

	must(t, contains("the first message", next(), "READY=1"))
	must(t, g.In.Send("AB123"))
	awaitMessage("WATCHDOG=1", "STATUS=", "camera")
	awaitMessage("WATCHDOG=1")
	eventually(t, func() error { return same("pulses for a car read just after READY", g.Board.Pulses(rig.EntryRelay), 1) })
	agent.Signal(os.Interrupt)
	awaitMessage("STOPPING=1")
}
