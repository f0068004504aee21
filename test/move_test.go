//go:build services

package test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/boomgate/boomgate/internal/sim/rig"
)

func TestALedgerMovesFromSQLiteToPostgreSQLWhole(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	file, err := rig.WriteCloudFile(s.dir, fmt.Sprintf("[mqtt]\nbroker = %q\n", s.brokerURL()))
	must(t, err)
	command := func(name string, fails bool, says string) {
		t.Helper()
		output, err := trustRun("boomgate-cloud", "", name, "--config", file)
		must(t, contains(name, output, says))
		must(t, same("whether "+name+" failed", err != nil, fails))
	}
	s.CloudProcess, err = rig.StartCloud(t.Context(), program("boomgate-cloud"), file)
	must(t, err)
	supervise(t, "the cloud on SQLite", s.Process)
	s.putLot(rig.Lot{})
	hooks := newReceiver(t)
	hooks.down.Store(true)
	s.putWebhook("paid", hooks.url, hooks.secret, `,"events":["paid"]`)
	call(t, s.Client, http.MethodPost, "/api/v1/lots/central/passes/import", "plate,holder,valid_until\n京A12345,住户 7,2099-01-01\n").want(http.StatusOK)
	g := s.startGate("north")
	g.enter("AB123", "KW550", "GONE77")
	notice := s.order("AB123").Paid()
	s.notify(notice)
	open := s.order("KW550")
	g.drive("out", "AB123", "paid")
	g.awaitSynced()
	call(t, s.Client, http.MethodPost, "/api/v1/lots/central/personal-data/erase", `{"plate":"NEVER1"}`).want(http.StatusOK)
	answers := func() (all []string) {
		for _, path := range []string{"/lots/central/stays", "/lots/central/passes", "/lots/central/payments", "/lots/central/config", "/orders/" + open.ID} {
			all = append(all, get(t, s.Client, "/api/v1"+path))
		}
		return all
	}
	before := answers()

	command("run", true, "replicas need PostgreSQL")
	command("move", true, "database.url")
	_, err = rig.WriteCloudFile(s.dir, s.cloudTables())
	must(t, err)
	command("move", true, "stop it first")
	must(t, s.Stop())
	command("run", true, "boomgate-cloud move")
	command("move", false, "read them back")
	command("move", true, "already holds a ledger")

	hooks.down.Store(false)
	s.start()
	must(t, same("the answers", answers(), before))
	must(t, same("a repeated notice", s.notify(notice), rig.Receipt{Honoured: true, Repeat: true}))
	s.notify(open.Paid())
	g.drive("out", "KW550", "paid")
	hooks.await("AB123", "paid central AB123 online 500")
	s.awaitAgreement([]visit{{Plate: "AB123", Exit: "paid", Paid: fee}, {Plate: "GONE77", Due: fee}, {Plate: "KW550", Exit: "paid", Paid: fee}}, g)
}
