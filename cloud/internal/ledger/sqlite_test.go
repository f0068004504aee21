//go:build !services

package ledger_test

import (
	"testing"

	"github.com/boomgate/boomgate/cloud/internal/ledger"
)

func emptyDatabase(t *testing.T) ledger.Options { return ledger.Options{Dir: t.TempDir()} }
