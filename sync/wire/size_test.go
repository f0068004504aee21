package wire_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/boomgate/boomgate/sync/wire"
)

// A gate can give a stay any number of large facts, and the cloud sends a stay whole with its paid flag.
func TestNoMessageIsMadeThatABrokerWouldDropItsSenderFor(t *testing.T) {
	large := wire.Record(`"` + strings.Repeat("x", 60<<10) + `"`)
	for records, fits := range map[int]bool{8: true, 20: false} {
		if _, err := (wire.Message{Urgent: &wire.Urgent{Records: slices.Repeat([]wire.Record{large}, records)}}).Encode(); (err == nil) != fits {
			t.Errorf("with %d records: %v", records, err)
		}
	}
}
