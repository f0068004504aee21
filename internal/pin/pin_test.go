package pin_test

import (
	"errors"
	"testing"

	"github.com/boomgate/boomgate/internal/pin"
)

func TestOnlyAGoodPINIsHashedAndNeverAlikeTwice(t *testing.T) {
	for _, bad := range []string{"", "12345", "1234567890123", "12345a", "123 456"} {
		if _, err := pin.Hash(bad); err == nil {
			t.Errorf("%q was taken", bad)
		}
	}
	first, errFirst := pin.Hash("２４６８１０\r\n")
	second, errSecond := pin.Hash("246810")
	if err := errors.Join(errFirst, errSecond); err != nil || first == second || !pin.Matches(first, "246810") {
		t.Errorf("the hashes are %s and %s: %v", first, second, err)
	}
}
