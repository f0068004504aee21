//go:build services

package access_test

import (
	"context"
	"log"
	"testing"

	"github.com/boomgate/boomgate/internal/seeded"
	"github.com/boomgate/boomgate/internal/sim/services"
)

var postgres *services.Postgres

func TestMain(m *testing.M) {
	server, err := services.StartTestPostgres(context.Background())
	if err == nil {
		postgres = server
		seeded.Main(m)
		err = server.Close()
	}
	if err != nil {
		log.Fatal(err)
	}
}

func newDatabaseURL(t *testing.T) string { return got(postgres.NewDatabase(t.Context()))(t) }
