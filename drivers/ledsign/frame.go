package ledsign

import (
	"cmp"
	"encoding/binary"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/unicode/norm"

	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/drivers/internal/crc16"
)

const (
	commandSpeak = 0x30
	commandLine  = 0x62

	enterAtOnce, enterScrolling = 0, 1

	// maxData keeps a frame, with its 6 bytes of header and 2 of checksum, under 255 bytes.
	maxData      = 254 - 8
	lineSettings = 19
)

var colours = map[config.Colour][4]byte{config.Red: {0xFF}, config.Green: {0, 0xFF}, config.Yellow: {0xFF, 0xFF}}

// Signs of this kind may take a backquote, and voice chips square brackets, as the start of a command.
var noMarkup = strings.NewReplacer("`", "'", "[", "(", "]", ")")

// GBK has the first two only in full width, and the euro as a lone byte that would pair with the next.
var gbkCurrencies = strings.NewReplacer("¥", "￥", "£", "￡", "€", "EUR")

func frame(address int, command byte, data []byte) []byte {
	out := append([]byte{byte(address), 0x64, 0xFF, 0xFF, command, byte(len(data))}, data...)
	return binary.LittleEndian.AppendUint16(out, crc16.Sum(out))
}

func speechFrame(sign config.Sign, speech string) []byte {
	text, _ := encode(speech, sign.Charset, maxData-1)
	return frame(sign.Address, commandSpeak, append([]byte{0x01}, text...))
}

func lineFrame(sign config.Sign, row int, line string) []byte {
	// A space wipes the line, where no text at all might be ignored.
	text, columns := encode(cmp.Or(line, " "), sign.Charset, maxData-lineSettings)
	enter := byte(enterAtOnce)
	if columns > sign.Columns {
		enter = enterScrolling
	}
	const speed, dwellSeconds, exitAtOnce, font, repeatForEver = 1, 5, 0, 3, 0
	data := []byte{byte(row), enter, speed, 0, dwellSeconds, exitAtOnce, speed, font, repeatForEver}
	colour, background := colours[sign.Colour], [4]byte{}
	data = binary.LittleEndian.AppendUint16(slices.Concat(data, colour[:], background[:]), uint16(len(text)))
	return frame(sign.Address, commandLine, append(data, text...))
}

// fit returns as many lines as the sign has. Those beyond join the last, which then scrolls.
func fit(lines []string, rows int) []string {
	fitted := make([]string, rows)
	if copy(fitted, lines) < len(lines) {
		fitted[rows-1] = strings.TrimSpace(strings.Join(lines[rows-1:], " "))
	}
	return fitted
}

// encode returns as many whole characters as fit in limit bytes, and their width on the sign.
func encode(text string, charset config.Charset, limit int) (encoded []byte, columns int) {
	text = noMarkup.Replace(norm.NFC.String(text))
	if charset == config.GBK {
		text = gbkCurrencies.Replace(text)
	}
	for _, r := range text {
		code := encodeRune(r, charset)
		if len(encoded)+len(code) > limit {
			break
		}
		encoded, columns = append(encoded, code...), columns+min(len(code), 2)
	}
	return encoded, columns
}

func encodeRune(r rune, charset config.Charset) []byte {
	if !unicode.IsPrint(r) {
		return []byte{' '}
	}
	if charset == config.UTF8 {
		return []byte(string(r))
	}
	if code, err := simplifiedchinese.GBK.NewEncoder().Bytes([]byte(string(r))); err == nil {
		return code
	}
	// A driver still knows LÖ as LO.
	if base := rune(norm.NFD.String(string(r))[0]); base <= unicode.MaxASCII && unicode.IsLetter(base) {
		return []byte{byte(base)}
	}
	return []byte{'?'}
}
