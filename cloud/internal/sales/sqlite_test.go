//go:build !services

package sales_test

import "testing"

var backEnds = map[string]func(*testing.T) backEnd{"SQLite": onSQLite}
