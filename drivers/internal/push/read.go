package push

import (
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/simplifiedchinese"
	utf "golang.org/x/text/encoding/unicode"

	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/drivers"
)

const (
	// maxPlate is in characters, and maxTrack in bytes.
	maxPlate = 48
	maxTrack = 128
)

var charsets = map[config.Charset]encoding.Encoding{config.UTF8: utf.UTF8BOM, config.GBK: simplifiedchinese.GBK}

// Decode parses a document. If it is of a car, it also returns the read that it would make if it were live.
func (p Protocol) Decode(document []byte, settings config.Camera, zone *time.Location) (Message, drivers.Read, error) {
	text, err := charsets[settings.Charset].NewDecoder().Bytes(document)
	if err != nil {
		return Message{}, drivers.Read{}, notText(settings.Charset)
	}
	message, err := p.Parse(text, zone)
	if err != nil || message.Kind != Car {
		return message, drivers.Read{}, err
	}
	read, err := message.read(settings)
	return message, read, err
}

func (m Message) read(settings config.Camera) (drivers.Read, error) {
	text := strings.TrimSpace(m.Plate)
	read := drivers.Read{
		Text:  text,
		Track: m.Track,
		NoPlate: m.NoPlate || text == "" || slices.ContainsFunc(settings.NoPlate, func(marker string) bool {
			return strings.EqualFold(strings.TrimSpace(marker), text)
		}),
		Leaving: m.Leaving || settings.Leaving != "" && strings.EqualFold(strings.TrimSpace(m.Direction), settings.Leaving),
	}
	switch {
	case m.Time.IsZero():
		return read, errNoTime
	case utf8.RuneCountInString(text) > maxPlate:
		return read, fmt.Errorf("a plate over the limit of %d characters", maxPlate)
	case len(m.Track) > maxTrack:
		return read, fmt.Errorf("a record's id over the limit of %d bytes", maxTrack)
	case strings.ContainsFunc(text, func(r rune) bool { return isMisdecoded(r, settings.Charset) }):
		return read, notText(settings.Charset)
	}
	// A damaged picture is no reason to hold a car.
	if picture, err := base64.StdEncoding.DecodeString(m.Picture); err == nil && isJPEG(picture) {
		read.Picture = picture
	}
	var err error
	read.Confidence, err = confidence(m.Confidence.String(), settings.ConfidenceScale)
	return read, err
}

// confidence takes a score over the scale as certain, since some makers do not state theirs.
func confidence(text string, scale float64) (float64, error) {
	if text == "" || text == "-" {
		return 1, nil
	}
	score, err := strconv.ParseFloat(text, 64)
	if isScore := err == nil && score >= 0; !isScore {
		return 0, errors.New("a confidence that is not a number from 0 up")
	}
	return min(score/scale, 1), nil
}

// isMisdecoded finds what the wrong charset makes of a plate, though it decodes without error.
func isMisdecoded(r rune, charset config.Charset) bool {
	if r == utf8.RuneError || unicode.IsControl(r) {
		return true
	}
	if charset == config.UTF8 {
		// GBK's 鲁 is UTF-8's ³, and its 豫 is ԥ.
		return unicode.Is(unicode.No, r) || r == 'ԥ'
	}
	// Plates use only GB2312, the part of GBK in which both bytes are from A1 up.
	code, err := simplifiedchinese.GBK.NewEncoder().Bytes([]byte(string(r)))
	return r > unicode.MaxASCII && (err != nil || slices.Min(code) < 0xA1)
}

func notText(charset config.Charset) error {
	return fmt.Errorf("a plate that is not %s text; check charset", charset)
}

func isJPEG(data []byte) bool { return bytes.HasPrefix(data, []byte{0xFF, 0xD8, 0xFF}) }
