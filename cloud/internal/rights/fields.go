package rights

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/boomgate/boomgate/cloud/internal/sheet"
	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/internal/parking/instant"
	"github.com/boomgate/boomgate/internal/parking/pass"
	"github.com/boomgate/boomgate/internal/parking/plate"
)

// maxWords is in characters, for a holder or a reason.
const maxWords = 500

var (
	// notAPlate is what a spreadsheet leaves of one: an error, a rounded number, or nothing known.
	notAPlate = regexp.MustCompile(`^#|^\d([.,]\d+)?[eE]\+\d+$|^(?i:n/a)$`)
	errBlank  = errors.New("it is blank")
	noEnd     = []string{"", "never", "forever", "长期", "永久"}
)

// ParsePlates reads plates, each text being one or a list, and drops the repeats.
func ParsePlates(texts ...string) ([]plate.Plate, error) {
	plates := []plate.Plate{}
	for _, text := range texts {
		if notAPlate.MatchString(text) {
			return nil, fmt.Errorf("%.50q is not a plate: if a spreadsheet changed it, format the column as text and type it again", text)
		}
		for part := range strings.FieldsFuncSeq(text, isBetweenPlates) {
			if strings.TrimSpace(part) == "" {
				continue
			}
			one, err := plate.Parse(part)
			switch {
			case looksLikeSeveral(part):
				return nil, fmt.Errorf("%.50q looks like several plates: put commas between them or, if it is one, write it with no gaps", part)
			case strings.ContainsAny(part, "(（[【<"):
				return nil, fmt.Errorf("%.50q has a remark in brackets, which would become part of the plate: remove it", part)
			case err != nil:
				return nil, fmt.Errorf("%.50q is not a plate: %w", part, err)
			case slices.Contains(plates, one):
			case len(plates) == pass.MaxPlates:
				return nil, fmt.Errorf("there are more than %d plates", pass.MaxPlates)
			default:
				plates = append(plates, one)
			}
		}
	}
	return plates, nil
}

func isBetweenPlates(r rune) bool { return strings.ContainsRune(",;|、，；", r) }

// ParsePlate is ParsePlates for where there must be just one.
func ParsePlate(text string) (plate.Plate, error) {
	switch plates, err := ParsePlates(text); {
	case err != nil:
		return "", err
	case len(plates) == 0:
		return "", errBlank
	case len(plates) > 1:
		return "", errors.New("it has several plates: give each by itself")
	default:
		return plates[0], nil
	}
}

// looksLikeSeveral finds a gap with a whole plate on each side, which would otherwise be run into one.
func looksLikeSeveral(text string) bool {
	for at, r := range text[:min(len(text), plate.MaxText)] {
		if (unicode.IsSpace(r) || strings.ContainsRune("/／&+", r)) && looksWhole(text[:at]) && looksWhole(text[at:]) {
			return true
		}
	}
	return false
}

// looksWhole asks for an alphabet's letter, since each half of a Japanese plate is as long as a whole one elsewhere.
func looksWhole(text string) bool {
	one, _ := plate.Parse(text) // What is no plate is no whole one.
	isAlphabetic := func(r rune) bool { return unicode.In(r, unicode.Latin, unicode.Cyrillic, unicode.Greek) }
	return utf8.RuneCountInString(string(one)) >= 5 && strings.ContainsFunc(string(one), isAlphabetic) && hasDigit(one)
}

func hasDigit(one plate.Plate) bool { return strings.ContainsFunc(string(one), unicode.IsDigit) }

// looksLikeWords finds the likes of "unknown" and "Printed by office 2". A personal plate may look so too.
func looksLikeWords(one plate.Plate) bool {
	const longestUsual = 12
	return !hasDigit(one) || utf8.RuneCountInString(string(one)) > longestUsual
}

// ParseWords reads a holder or a reason as a file would give it, so that it survives an export.
func ParseWords(text string) (string, error) {
	if text = sheet.Clean(text); utf8.RuneCountInString(text) > maxWords {
		return "", fmt.Errorf("it is over the limit of %d characters", maxWords)
	}
	return text, nil
}

// ParseFrom reads a start. A blank one is zero.
func ParseFrom(text string, options sheet.Options) (time.Time, error) {
	if text == "" {
		return time.Time{}, nil
	}
	moment, err := sheet.ParseTime(text, options)
	return storable(moment.Truncate(time.Second)), err
}

// ParseUntil reads the last day or second of something, and returns the instant after it. A blank one is pass.Forever.
func ParseUntil(text string, options sheet.Options) (time.Time, error) {
	if slices.Contains(noEnd, strings.ToLower(text)) {
		return pass.Forever, nil
	}
	moment, err := sheet.ParseTime(text, options)
	return storable(moment.End()), err
}

// storable takes the likes of 1900-01-01 and 9999-12-31 for what their writers mean.
func storable(t time.Time) time.Time {
	if t.After(pass.Forever) {
		return pass.Forever
	}
	return instant.Later(t.UTC(), pass.Dawn)
}

// ShownFrom is a start in the lot's zone, or nil for none.
func ShownFrom(from time.Time, zone *time.Location) *time.Time {
	if !from.After(pass.Dawn) {
		return nil
	}
	return new(from.In(zone))
}

// ShownUntil is the last second before an end, in the lot's zone, or nil for none.
func ShownUntil(until time.Time, zone *time.Location) *time.Time {
	if until.IsZero() || !until.Before(pass.Forever) {
		return nil
	}
	return new(until.Add(-time.Second).In(zone))
}

// ParseSwap reads how long two cars may share a space. A blank one is the usual.
func ParseSwap(text string) (time.Duration, error) {
	if text == "" {
		return pass.UsualSwap, nil
	}
	swap, err := time.ParseDuration(strings.ToLower(strings.ReplaceAll(text, " ", "")))
	if err != nil || swap < 0 || swap > pass.MaxSwap {
		return 0, fmt.Errorf(`%.50q is not a time from "0m" to "24h", such as "15m"`, text)
	}
	return swap, nil
}

func ShownSwap(swap time.Duration) string {
	if swap%time.Minute == 0 {
		return fmt.Sprintf("%dm", swap/time.Minute)
	}
	return swap.String()
}

const wholeWeek = 1<<7 - 1

// ParseHours reads weekly hours, each text being one stretch or several with semicolons between.
func ParseHours(texts ...string) (hours []config.Stretch, err error) {
	for text := range strings.FieldsFuncSeq(strings.Join(texts, ";"), func(r rune) bool { return r == ';' || r == '；' }) {
		if strings.TrimSpace(text) == "" {
			continue
		}
		stretch, err := config.Hours(text).Stretch()
		switch {
		case err != nil:
			return nil, err
		case stretch.NamesHolidays():
			return nil, fmt.Errorf(`%.70q names "hol", and a pass knows no holidays`, text)
		case len(hours) == pass.MaxHours:
			return nil, fmt.Errorf("there are more than %d stretches", pass.MaxHours)
		}
		stretch.Days &= wholeWeek
		hours = append(hours, stretch)
	}
	return hours, nil
}

func ShownHours(hours []config.Stretch) []string {
	shown := []string{}
	for _, s := range hours {
		shown = append(shown, strings.TrimSpace(fmt.Sprintf("%s %02d:%02d-%02d:%02d", shownDays(s.Days), s.From/60, s.From%60, s.To/60, s.To%60)))
	}
	return shown
}

func shownDays(days uint8) string {
	if days&wholeWeek == wholeWeek {
		return ""
	}
	// Days count from Monday as 1 to Sunday as 7.
	has := func(day int) bool { return day <= 7 && days&(1<<(day%7)) != 0 }
	name := func(day int) string { return strings.ToLower(time.Weekday(day % 7).String()[:3]) }
	var runs []string
	for day := 1; day <= 7; day++ {
		if !has(day) {
			continue
		}
		run := name(day)
		if has(day + 1) {
			for has(day + 1) {
				day++
			}
			run += "-" + name(day)
		}
		runs = append(runs, run)
	}
	return strings.Join(runs, ",")
}
