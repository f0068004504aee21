package serialcamera

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/encoding/simplifiedchinese"

	"github.com/boomgate/boomgate/config"
)

// splitNoise finds the unbroken text at the end of a frame. It works backwards
// because, read forwards, a stray byte pairs with the first byte of a GBK plate.
func (f *format) splitNoise(frame []byte) (noise, text []byte) {
	at := len(frame)
	for at > 0 {
		size := f.lastCharacter(frame[:at])
		if size == 0 {
			break
		}
		at -= size
	}
	return frame[:at], frame[at:]
}

// lastCharacter returns the size of the character that ends data, or 0 for noise.
func (f *format) lastCharacter(data []byte) int {
	last := data[len(data)-1]
	switch {
	case last < utf8.RuneSelf:
		if unicode.IsPrint(rune(last)) || strings.ContainsRune(string(f.Template), rune(last)) {
			return 1
		}
	case f.Charset == config.GBK:
		// Plates use only GB2312, the part of GBK in which no byte looks like ASCII.
		if len(data) >= 2 && last >= 0xA1 && last <= 0xFE && data[len(data)-2] >= 0xA1 && data[len(data)-2] <= 0xF7 {
			return 2
		}
	default:
		// Superscripts are left out because GBK's 鲁 is UTF-8's ³, which would become a 3.
		r, size := utf8.DecodeLastRune(data)
		if r != utf8.RuneError && !unicode.In(r, unicode.Cc, unicode.Co, unicode.No) {
			return size
		}
	}
	return 0
}

func (f *format) decode(text []byte) (string, error) {
	if f.Charset == config.GBK {
		return simplifiedchinese.GBK.NewDecoder().String(string(text))
	}
	return string(text), nil
}
