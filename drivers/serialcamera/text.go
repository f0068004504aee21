package serialcamera

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/encoding/simplifiedchinese"

	"github.com/boomgate/boomgate/config"
)

// splitNoise decodes the unbroken text at the end of a frame, and returns the
// bytes before it as noise. It works backwards because, read forwards, a stray
// byte pairs with the first byte of a GBK plate.
func (f *format) splitNoise(frame []byte) (noise []byte, text string) {
	var runes []rune
	for len(frame) > 0 {
		r, size := f.lastRune(frame)
		if !f.isText(r) {
			break
		}
		runes, frame = append(runes, r), frame[:len(frame)-size]
	}
	slices.Reverse(runes)
	return frame, string(runes)
}

func (f *format) lastRune(data []byte) (r rune, size int) {
	if f.Charset != config.GBK || data[len(data)-1] < utf8.RuneSelf {
		return utf8.DecodeLastRune(data)
	}
	// Plates use only GB2312, the part of GBK in which no byte looks like ASCII.
	pair := data[max(0, len(data)-2):]
	decoded, err := simplifiedchinese.GBK.NewDecoder().Bytes(pair)
	if err != nil || slices.Min(pair) < 0xA1 || pair[0] > 0xF7 {
		return utf8.RuneError, 1
	}
	r, _ = utf8.DecodeLastRune(decoded)
	return r, len(pair)
}

// isText leaves out superscripts because GBK's 鲁 is UTF-8's ³, which would become a 3.
func (f *format) isText(r rune) bool {
	if r == utf8.RuneError {
		return false
	}
	return !unicode.In(r, unicode.Cc, unicode.Co, unicode.No) || strings.ContainsRune(string(f.Template), r)
}
