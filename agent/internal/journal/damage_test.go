package journal_test

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"github.com/boomgate/boomgate/agent/internal/gatetest"
	"github.com/boomgate/boomgate/agent/internal/store"
	"github.com/boomgate/boomgate/internal/parking/alarm"
)

func TestOneDamagedStayDoesNotCloseTheEntry(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir, car, now := t.TempDir(), gatetest.NewVisit("DAMAGED1"), time.Now()
		core := gatetest.Start(t, dir)
		core.Journal.Keep(car.Entered(now))
		core.Journal.Keep(gatetest.Tariff(now))
		path := filepath.Join(dir, store.FileName)
		damaged := bytes.ReplaceAll(gatetest.Must(os.ReadFile(path)), []byte(`"DAMAGED1"`), []byte(`"DAMAGED2"`))
		gatetest.Check(t, os.WriteFile(path, damaged, 0o600))

		core.Journal.Keep(car.Paid(now, 500))
		gatetest.Check(t, core.Journal.Write(batch(gatetest.NewVisit("B2").Entered(now))))
		core.ExpectAlarms(t, alarm.Store)
		if held, s := core.Journal.Held(), core.Journal.Latest("DAMAGED1"); held != 0 || s != nil {
			t.Errorf("%d facts are held, and the stay reads as %+v", held, s)
		}

		gatetest.Check(t, core.Stop())
		core = gatetest.Start(t, dir)
		core.ExpectAlarms(t, alarm.Rebuilt)
		if s := core.Journal.Listed(car.ID); core.Journal.Latest("B2") == nil || gatetest.Must(core.Journal.Stay(car.ID)).Paid != 500 {
			t.Errorf("after a rebuild, a car is missing or the payment is: %+v", s)
		}
	})
}
