//go:build !services

package access_test

import "testing"

func newDatabaseURL(*testing.T) string { return "" }
