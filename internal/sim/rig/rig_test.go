package rig

import "testing"

func TestAnAddressWhoseServerIsDownIsGivenToNobodyElse(t *testing.T) {
	given := map[string]bool{}
	for range 3 {
		// Each turn begins at the same port, as another process may.
		portsTaken.Store(0)
		address, err := FixedAddress()
		if err != nil || given[address] {
			t.Fatalf("got %s and %v after %v", address, err, given)
		}
		given[address] = true
	}
}
