// Package seeded makes property tests repeatable.
package seeded

import (
	"flag"
	"log"
	"testing"
)

// Main runs a package's tests with a fixed seed, unless RAPID_SEED or -rapid.seed gives another.
func Main(m *testing.M) {
	if seed := flag.Lookup("rapid.seed").Value; seed.String() == "0" {
		if err := seed.Set("1"); err != nil {
			log.Fatal(err)
		}
	}
	m.Run()
}
