//go:build services

package cloud_test

import (
	"testing"

	"github.com/boomgate/boomgate/internal/released"
	"github.com/boomgate/boomgate/internal/sim/services"
)

// The fixture is a backup, whose dump has the tables and rows just as its release left them. Today's code migrates those as it opens them.
func TestReleasedPostgreSQL(t *testing.T) {
	t.Parallel()
	server := released.Must(services.StartTestPostgres(t.Context()))
	t.Cleanup(func() { released.Check(server.Close()) })
	newHome := func(t *testing.T) home { return home{t.TempDir(), released.Must(server.NewDatabase(t.Context()))} }

	released.Keep(t, "postgres", func(t *testing.T, dir string) {
		h := newHome(t)
		released.At(t, released.Written, func(t *testing.T) { writeCloud(t, h) })
		for _, name := range []string{"backup.zip", "notes.json"} {
			released.Write(dir, name, released.Read(h.dir, name))
		}
	}, func(t *testing.T, dir string) (answers released.Answers) {
		h, notes := newHome(t), released.ReadJSON[cloudNotes](dir, "notes.json")
		backup := restore(t, dir, h)
		released.At(t, released.Opened, func(t *testing.T) {
			answers = readLedger(t, h)
			askCloud(t, h, notes, answers)
			answers["backup"], answers["invited"] = backup, enrollInvited(t, h, notes)
		})
		return answers
	})
}
