package web_test

import (
	"fmt"
	"image"
	"image/draw"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/makiuchi-d/gozxing"
	"github.com/makiuchi-d/gozxing/qrcode"

	"github.com/boomgate/boomgate/internal/web"
)

// paint follows the SVG's strokes, at 4 pixels a module.
func paint(t *testing.T, svg string) image.Image {
	t.Helper()
	var size, x, y int
	_, box, _ := strings.Cut(svg, "viewBox=")
	_, strokes, _ := strings.Cut(svg, "stroke")
	if _, err := fmt.Sscanf(box, `"0 0 %d`, &size); err != nil {
		t.Fatal(err)
	}
	picture := image.NewGray(image.Rect(0, 0, 4*size, 4*size))
	draw.Draw(picture, picture.Rect, image.White, image.Point{}, draw.Src)
	for _, step := range regexp.MustCompile(`([Mm])(\d+) (\d+)(?:\.5|h(\d+))`).FindAllStringSubmatch(strokes, -1) {
		across, _ := strconv.Atoi(step[2])
		if step[1] == "M" {
			x = across
			y, _ = strconv.Atoi(step[3])
			continue
		}
		length, _ := strconv.Atoi(step[4])
		run := image.Rect(4*(x+across), 4*y, 4*(x+across+length), 4*y+4)
		if !run.In(picture.Rect.Inset(16)) {
			t.Fatalf("%v is in the quiet zone of %v", run, picture.Rect)
		}
		draw.Draw(picture, run, image.Black, image.Point{}, draw.Src)
		x += across + length
	}
	return picture
}

func TestAnotherLibraryReadsTheQRCode(t *testing.T) {
	for _, text := range []string{"1", "https://pay.example.com/pay/central/stay/0198c6a2-7e0b-7c3d-9f41-5b2a8d6e1c70", "https://例え.jp/<pay>?a=1&b=\"2\""} {
		svg, err := web.QR(text)
		if err != nil {
			t.Fatal(err)
		}
		bitmap, err := gozxing.NewBinaryBitmapFromImage(paint(t, string(svg)))
		if err != nil {
			t.Fatal(err)
		}
		if read, err := qrcode.NewQRCodeReader().Decode(bitmap, nil); err != nil || read.GetText() != text {
			t.Errorf("%q was read as %v, %v", text, read, err)
		}
	}
}

func TestTextTooLongForAQRCodeIsRefused(t *testing.T) {
	if _, err := web.QR(strings.Repeat("x", 3000)); err == nil || !strings.Contains(err.Error(), "3000 bytes") {
		t.Errorf("got %v", err)
	}
}
