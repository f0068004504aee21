//go:build services

package test

import (
	"errors"
	"regexp"
	"testing"

	"github.com/boomgate/boomgate/internal/sim/rig"
)

func openDemo(t *testing.T) (*rig.Process, *browser) {
	t.Helper()
	command := program("boomgate-sim").Command("demo")
	command.Env = []string{"TMPDIR=" + t.TempDir()}
	demo, err := rig.Start(command)
	must(t, err)
	supervise(t, "the demo", demo)
	address, err := demo.AwaitLog(t.Context(), regexp.MustCompile(`Demo page +(\S+)\n`))
	must(t, err)
	b := openBrowser(t, address[0])
	b.see("#status", "Gate online")
	return demo, b
}

func TestDemoPageTakesACarThroughOnlineAndOffline(t *testing.T) {
	t.Parallel()
	demo, b := openDemo(t)
	row := func(plate string) string { return "#cars tr:has([data-plate=" + plate + "])" }
	button := func(action, plate string) string { return "[data-action=" + action + "][data-plate=" + plate + "]" }
	sendIn := func(plate string) {
		b.write("input[name=plate]", plate+"\r")
		b.see(row(plate), "parked")
		b.see(button("pay", plate) + ":not(:disabled)")
	}

	sendIn("ONLINE1")
	b.press(button("leave", "ONLINE1"))
	b.see("#lane-out", "ONLINE1", "arm down")
	b.see(row("ONLINE1"), "at the exit")
	b.checkLayout("demo")
	phone := b.popUp(row("ONLINE1") + " a")
	phone.press("#pay")
	phone.press("#pretend")
	phone.see("#receipt", "ONLINE1", "5.00 CNY", "VAT")
	// The arm shows as up only for a moment, but a simulated car is gone only once the relay has closed.
	b.see("#cars", "gone", "left, paid 5.00")
	b.seeNo(row("ONLINE1"))

	sendIn("OFFLINE1")
	b.press(button("pay", "OFFLINE1"))
	b.see(row("OFFLINE1")+" td:nth-child(3)", "paid")
	b.press("[data-action=cut]")
	b.see("#status", "Gate offline")
	b.press(button("leave", "OFFLINE1"))
	b.seeNo(row("OFFLINE1"))
	// How many depends on whether the loops had confirmed its entry before the cut.
	eventually(t, func() error {
		shown, err := evaluate[string](b, "#status", "(e) => e.innerText")
		return errors.Join(err, same("facts are unsent in "+shown, regexp.MustCompile(`[1-9]\d* unsent`).MatchString(shown), true))
	})
	b.press("[data-action=cut]")
	b.see("#status", "Gate online", "0 unsent")

	b.press("[data-action=booked]")
	b.see("#cars", "bay A4", "bay B2", "inside on a booking")
	b.press("[data-action=traffic]")
	b.see("#switches", "Stop traffic")
	b.wantQuietConsole()
	must(t, demo.Stop())
}

// It runs alone, since its three clouds take all the CPU that there is.
func TestDemoPageReplaysTheIncidentUnderEachPolicy(t *testing.T) {
	demo, b := openDemo(t)
	b.press("[data-action=replay]")
	b.see("#replay", "adaptive", "fixed", "serial")
	b.see("#replay tr:has(.serial)", "about")
	b.see("#replay-control", "Replay the incident")
	b.seeNo("#replay .bad")
	b.seeNo("#replay polyline[points='']")
	b.script(`document.getElementById("replay").scrollIntoView();`)
	b.checkLayout("demo-replay")
	b.wantQuietConsole()
	must(t, demo.Stop())
}
