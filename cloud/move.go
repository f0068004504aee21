package cloud

import (
	"context"
	"errors"
	"fmt"

	"github.com/boomgate/boomgate/cloud/internal/ledger"
	"github.com/boomgate/boomgate/config"
)

// Move copies a stopped cloud's SQLite ledger, whole, into the empty PostgreSQL database that its file now names.
// It returns the number of rows. After an error the database holds none of them, and the SQLite file stays in any case.
func Move(ctx context.Context, settings *config.Cloud) (rows int, err error) {
	if settings.Database.URL == "" {
		return 0, errors.New("database.url: set it to the PostgreSQL database that the ledger is to move to")
	}
	if rows, err = ledger.Move(ctx, ledger.Options{URL: settings.Database.URL, Dir: settings.DataDir}); err != nil {
		return 0, fmt.Errorf("cannot move the ledger: %w", err)
	}
	return rows, nil
}
