package staff_test

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"golang.org/x/crypto/bcrypt"

	"github.com/boomgate/boomgate/agent/internal/gatetest"
	"github.com/boomgate/boomgate/agent/internal/staff"
	"github.com/boomgate/boomgate/config"
)

var ann = config.Staff{Name: "Ann", Role: config.Attendant, PINHash: string(gatetest.Must(bcrypt.GenerateFromPassword([]byte("246810"), bcrypt.MinCost)))}

func TestSessionsLastAShiftAndAreFew(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		sessions := staff.NewSessions(func() []config.Staff { return []config.Staff{ann} })
		var tokens []string
		for range 9 {
			time.Sleep(time.Second)
			tokens = append(tokens, gatetest.Must(sessions.SignIn(t.Context(), "ann", "246810", staff.Origin{})))
		}
		if sessions.Person(tokens[0]).Name != "" || sessions.Person(tokens[1]).Name != "Ann" {
			t.Error("the oldest session, and only that, should have given way")
		}
		time.Sleep(staff.SessionLength - time.Second)
		if sessions.Person(tokens[7]).Name != "" || sessions.Person(tokens[8]).Name != "Ann" {
			t.Error("a session should last for just its length")
		}
	})
}

func TestALotFileNamesEachFaultOfItsStaffButNoPIN(t *testing.T) {
	_, err := config.ParseLot("lot.toml", []byte(gatetest.LotFile(1, "5.00", strings.ReplaceAll(`staff = [
		{ name = "Ann Li", pin_hash = "HASH" }, { name = "ann  LI", pin_hash = "HASH" }, { name = "installer:root", pin_hash = "HASH" },
		{ name = "Bo", role = "boss", pin_hash = "135790" },
	]`, "HASH", ann.PINHash))))
	for _, want := range []string{`the name "ann li" is already used`, "without a colon", `"supervisor"`, "boomgate staff"} {
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "135790") {
			t.Errorf("want %s in: %v", want, err)
		}
	}
	if dear := (config.Staff{Name: "Cy", Role: config.Attendant, PINHash: strings.Replace(ann.PINHash, "$04$", "$31$", 1)}); dear.Check() == nil {
		t.Error("a hash that takes days to check was accepted")
	}
}
