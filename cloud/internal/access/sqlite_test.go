//go:build !services

package access_test

import (
	"testing"

	"github.com/boomgate/boomgate/internal/seeded"
)

func TestMain(m *testing.M) { seeded.Main(m) }

func newDatabaseURL(*testing.T) string { return "" }
