package web_test

import (
	"strings"
	"testing"

	"github.com/boomgate/boomgate/internal/sim/qrscan"
	"github.com/boomgate/boomgate/internal/web"
)

func TestAnotherLibraryReadsTheQRCode(t *testing.T) {
	for _, text := range []string{"1", "https://pay.example.com/pay/central/stay/0198c6a2-7e0b-7c3d-9f41-5b2a8d6e1c70", "https://例え.jp/<pay>?a=1&b=\"2\""} {
		svg, err := web.QR(text)
		if err != nil {
			t.Fatal(err)
		}
		if read, err := qrscan.Read(string(svg)); err != nil || read != text {
			t.Errorf("%q was read as %v, %v", text, read, err)
		}
	}
}

func TestTextTooLongForAQRCodeIsRefused(t *testing.T) {
	if _, err := web.QR(strings.Repeat("x", 3000)); err == nil || !strings.Contains(err.Error(), "3000 bytes") {
		t.Errorf("got %v", err)
	}
}
