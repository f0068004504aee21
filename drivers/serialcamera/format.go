package serialcamera

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/drivers"
)

const (
	// maxPlate, in characters, leaves room for separators in the longest plates.
	maxPlate = 48
	// minAfterNoise is the fewest characters taken for a plate when noise came
	// first, since noise itself often ends in a letter or two.
	minAfterNoise = 3
)

// brokenPlate matches the beginning of a plate up to one damaged byte. What
// follows it is the rest of that plate, and must not pass for a whole one.
var brokenPlate = regexp.MustCompile(`^[^\x00-\x7F]{0,3}[A-Z0-9][A-Z0-9 -]+[^ -~]$`)

// format turns one frame into a read.
type format struct {
	config.Camera
	pattern *regexp.Regexp
}

func newFormat(settings config.Camera) (*format, error) {
	pattern, err := settings.Template.Compile()
	if err != nil {
		return nil, fmt.Errorf("the camera's template %w", err)
	}
	return &format{Camera: settings, pattern: pattern}, nil
}

// parse returns a read, a problem, or both. It gives both when it skipped bytes
// that may have been text: a province in the wrong charset looks just like noise.
func (f *format) parse(frame []byte) (*drivers.Read, error) {
	noise, text := f.splitNoise(frame)
	if len(frame)-len(noise) > maxFrame {
		return nil, fmt.Errorf("sent a frame over the limit of %d bytes; check terminator", maxFrame)
	}
	// After a start marker, noise lies inside the frame and not before it.
	if len(noise) > 0 && (f.Start != "" || text == "" || brokenPlate.Match(noise)) {
		return nil, f.notText(frame)
	}
	read, err := f.fill(text)
	if err != nil {
		return nil, fmt.Errorf("sent %s, %w", quote(frame), err)
	}
	if len(noise) == 0 {
		return &read, nil
	}
	if !read.NoPlate {
		read.Text = strings.TrimLeftFunc(read.Text, isSeparator)
		read.NoPlate = f.meansNoPlate(read.Text)
	}
	if !read.NoPlate && utf8.RuneCountInString(read.Text) < minAfterNoise {
		return nil, f.notText(frame)
	}
	if mayHoldText(noise) {
		return &read, fmt.Errorf("sent %s before %q, which was skipped as noise; check charset (now %s) and the cable", quote(noise), read.Text, f.Charset)
	}
	return &read, nil
}

func (f *format) notText(frame []byte) error {
	return fmt.Errorf("sent %s, which is not %s text; check charset, baud and the cable", quote(frame), f.Charset)
}

func (f *format) fill(text string) (drivers.Read, error) {
	fields := f.pattern.FindStringSubmatch(text)
	if fields == nil {
		return drivers.Read{}, fmt.Errorf("which does not fit the template %q", f.Template)
	}
	read := drivers.Read{Text: strings.TrimSpace(fields[f.pattern.SubexpIndex("plate")]), Confidence: 1}
	read.NoPlate = f.meansNoPlate(read.Text)
	switch {
	case read.NoPlate:
	case utf8.RuneCountInString(read.Text) > maxPlate:
		return read, fmt.Errorf("whose plate is over the limit of %d characters; check template", maxPlate)
	case !strings.ContainsFunc(read.Text, isLetterOrDigit):
		return read, fmt.Errorf("which holds no plate; if %q means an unread plate, add it to no_plate", read.Text)
	}
	if at := f.pattern.SubexpIndex("confidence"); at >= 0 && fields[at] != "" {
		score, err := strconv.ParseFloat(fields[at], 64)
		if err != nil || score > f.ConfidenceScale {
			return read, fmt.Errorf("whose confidence is over confidence_scale (now %v)", f.ConfidenceScale)
		}
		read.Confidence = score / f.ConfidenceScale
	}
	return read, nil
}

func (f *format) meansNoPlate(text string) bool {
	return text == "" || slices.ContainsFunc(f.NoPlate, func(marker string) bool {
		return strings.EqualFold(strings.TrimSpace(marker), text)
	})
}

func isLetterOrDigit(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

func isSeparator(r rune) bool { return !isLetterOrDigit(r) }
