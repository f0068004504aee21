package test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/boomgate/boomgate/internal/sim/rig"
)

func TestAnImportIsWholeAfterTheCloudIsKilledInTheMiddle(t *testing.T) {
	t.Parallel()
	const passes = 2000
	o := openOffice(t)
	g := o.startGate("north")
	var file strings.Builder
	file.WriteString("plate,valid_until\n")
	for n := range passes {
		fmt.Fprintf(&file, "P%d,never\n", n)
	}
	cloud, ended := o.Cloud, make(chan struct{})
	go func() {
		defer close(ended)
		_, _ = cloud.Import(t.Context(), "central", "passes", []byte(file.String())) // Its answer is lost in the crash.
	}()
	eventually(t, func() error { return same("whether the gate has a pass", g.status().Passes > 0, true) })
	o.Kill()
	<-ended

	// Nobody asks the new cloud for anything until the gate has them all.
	o.start()
	o.awaitPasses(g, passes)
	o.wantImported("/passes/import", file.String(), rig.Merged{Unchanged: passes})
	plates, _ := o.listed("/passes")
	must(t, same("passes listed", len(plates), passes))
}

func TestImportedCarsPayAndLeaveOnceAndGatesRefillARestoredCloud(t *testing.T) {
	t.Parallel()
	o := openOffice(t)
	g := o.startGate("north")
	g.enter("SEEN11")
	g.awaitSynced()
	must(t, o.Stop())
	restore := o.backUp()
	o.start()

	cars := fmt.Sprintf("plate,entered_at\nPAYS22,%[1]s\nSTAYS33,%[1]s\nSEEN11,%[1]s\n", officeTime(-150*time.Minute))
	o.wantImported("/inside/import", cars, rig.Merged{Added: 2, Unchanged: 1})
	o.wantImported("/blocklist/import", "plate,reason\nBAD44,debt\n", rig.Merged{Added: 1})
	o.wantImported("/passes/import", cleanPasses, rig.Merged{Added: 2})
	o.pay("PAYS22")
	visits := []visit{{Plate: "PAYS22", Paid: 3 * fee}, {Plate: "SEEN11", Due: fee}, {Plate: "STAYS33", Due: 3 * fee}}
	o.awaitAgreement(visits, g)
	// A payment overtakes the feed, so only the passes show that the block before them has come.
	o.awaitPasses(g, 2)
	g.drive("in", "BAD44", "blocked")
	g.drive("out", "PAYS22", "paid")
	visits[0].Exit = "paid"
	o.awaitAgreement(visits, g)
	o.wantImported("/inside/import", cars, rig.Merged{Unchanged: 3})

	before := []string{o.exported("passes"), o.exported("blocklist"), o.exported("inside")}
	must(t, o.Stop())
	restore()
	o.start()
	o.awaitAgreement(visits, g)
	must(t, same("the restored lists", []string{o.exported("passes"), o.exported("blocklist"), o.exported("inside")}, before))
	o.wantImported("/inside/import", cars, rig.Merged{Unchanged: 3})
	o.wantImported("/passes/import", cleanPasses, rig.Merged{Unchanged: 2})
	g.wantPulses(1, 1)
}
