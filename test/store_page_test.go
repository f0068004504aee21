//go:build services

package test

import (
	"testing"

	"github.com/boomgate/boomgate/internal/sim/rig"
)

func TestTheAlarmForARebuiltStoreIsSeenToOnTheBoothPage(t *testing.T) {
	t.Parallel()
	g := startLoneGate(t, rig.Lot{})
	g.Kill()
	writeFile(t, g.storeFile(), "")
	g.start()
	b := openBrowser(t, g.URL)
	b.see("#alarms", "have been rebuilt", "it is empty")
	b.checkLayout("rebuilt")
	b.press(`#alarms [data-act="rebuilt"]`)
	b.see("#recent", "Rebuilt records acknowledged")
	b.seeNo("#alarms .alarm")
	b.wantQuietConsole()
}
