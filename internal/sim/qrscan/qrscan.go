// Package qrscan plays a camera that is pointed at a page's QR code.
package qrscan

import (
	"errors"
	"fmt"
	"image"
	"image/draw"
	"regexp"
	"strconv"

	"github.com/makiuchi-d/gozxing"
	"github.com/makiuchi-d/gozxing/qrcode"
)

// pixels is the size of a module, and quietZone the margin that a scanner needs, in modules.
const pixels, quietZone = 4, 4

var (
	drawing = regexp.MustCompile(`<svg class="qr"[^>]* viewBox="0 0 (\d+) .*?<path stroke="#000" d="([^"]*)"`)
	stroke  = regexp.MustCompile(`([Mm])(\d+) (\d+)(?:\.5|h(\d+))`)
)

// Read returns the text of the first QR code in some HTML. Its decoder shares no code with what drew it.
func Read(html string) (string, error) {
	picture, err := paint(html)
	if err != nil {
		return "", err
	}
	bitmap, err := gozxing.NewBinaryBitmapFromImage(picture)
	if err != nil {
		return "", err
	}
	read, err := qrcode.NewQRCodeReader().Decode(bitmap, map[gozxing.DecodeHintType]any{gozxing.DecodeHintType_PURE_BARCODE: true})
	if err != nil {
		return "", err
	}
	return read.GetText(), nil
}

func paint(html string) (image.Image, error) {
	svg := drawing.FindStringSubmatch(html)
	if svg == nil {
		return nil, errors.New("the page has no QR code")
	}
	number := func(digits string) int {
		n, _ := strconv.Atoi(digits) // The expressions match only digits.
		return pixels * n
	}
	picture := image.NewGray(image.Rect(0, 0, number(svg[1]), number(svg[1])))
	draw.Draw(picture, picture.Rect, image.White, image.Point{}, draw.Src)
	var x, y int
	for _, step := range stroke.FindAllStringSubmatch(svg[2], -1) {
		if step[1] == "M" {
			x, y = number(step[2]), number(step[3])
			continue
		}
		start := x + number(step[2])
		x = start + number(step[4])
		run := image.Rect(start, y, x, y+pixels)
		if !run.In(picture.Rect.Inset(pixels * quietZone)) {
			return nil, fmt.Errorf("%v is in the quiet zone of %v", run, picture.Rect)
		}
		draw.Draw(picture, run, image.Black, image.Point{}, draw.Src)
	}
	return picture, nil
}
