package web

import (
	"fmt"
	"html/template"
	"strings"

	"github.com/yeqown/go-qrcode/v2"
)

// quietZone is the white margin that a scanner needs, in modules.
const quietZone = 4

// QR draws text as a QR code: an inline SVG of class "qr", black on white with
// its own margin. It has no size of its own, so give it a width in CSS.
func QR(text string) (template.HTML, error) {
	// Medium correction keeps the modules large, which matters more at a distance than a scratch does.
	code, err := qrcode.NewWith(text, qrcode.WithEncodingMode(qrcode.EncModeByte), qrcode.WithErrorCorrectionLevel(qrcode.ErrorCorrectionMedium))
	var path qrPath
	if err == nil {
		err = code.Save(&path)
	}
	if err != nil {
		return "", fmt.Errorf("make a QR code of %d bytes: %w", len(text), err)
	}
	const svg = `<svg class="qr" xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %[1]d %[1]d" role="img" aria-label="QR code" shape-rendering="crispEdges">` +
		`<path fill="#fff" d="M0 0h%[1]dv%[1]dH0z"/><path stroke="#000" d="%[2]s"/></svg>`
	return template.HTML(fmt.Sprintf(svg, code.Dimension()+2*quietZone, path.String())), nil // It holds numbers, and none of the text.
}

// qrPath draws each run of dark modules as a stroke, one module thick.
type qrPath struct{ strings.Builder }

func (p *qrPath) Write(matrix qrcode.Matrix) error {
	for y, row := range matrix.Bitmap() {
		fmt.Fprintf(&p.Builder, "M%d %d.5", quietZone, quietZone+y)
		for x, pen := 0, 0; x < len(row); x++ {
			start := x
			for x < len(row) && row[x] {
				x++
			}
			if x > start {
				fmt.Fprintf(&p.Builder, "m%d 0h%d", start-pen, x-start)
				pen = x
			}
		}
	}
	return nil
}

func (p *qrPath) Close() error { return nil }
