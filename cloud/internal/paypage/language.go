package paypage

import (
	"embed"
	"strconv"
	"strings"
	"time"

	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/internal/words"
)

//go:embed words
var catalogues embed.FS

var catalogue = words.MustLoad(catalogues)

type message = words.Message

func (v *visit) say(m message, values ...string) string {
	return catalogue.Say(v.language(), m, values...)
}

func (v *visit) language() config.Language {
	otherwise := config.English
	if v.lot != nil {
		otherwise = v.lot.Language
	}
	return words.Choose(v.r, v.recall(languageCookie), otherwise)
}

// span words a length of time. Up to two days it is in hours, as price boards have it.
func (v *visit) span(d time.Duration) string {
	const day = 24 * time.Hour
	var words []string
	take := func(m message, unit time.Duration) {
		if d >= unit {
			words, d = append(words, v.say(m, "Number", strconv.FormatInt(int64(d/unit), 10))), d%unit
		}
	}
	if d > 2*day {
		take("days", day)
	}
	take("hours", time.Hour)
	take("minutes", time.Minute)
	take("seconds", time.Second)
	if len(words) == 0 {
		return v.say("minutes", "Number", "0")
	}
	return strings.Join(words, " ")
}

// These forms read the same in every language. Times are on the lot's clock, and seconds are cut off, so "leave by" is never late.

func (v *visit) date(t time.Time) string { return t.In(v.lot.Zone).Format(time.DateOnly) }

func (v *visit) dateAndTime(t time.Time) string { return t.In(v.lot.Zone).Format("2006-01-02 15:04") }

// when leaves out today's date.
func (v *visit) when(t time.Time) string {
	if v.date(t) == v.date(v.now) {
		return t.In(v.lot.Zone).Format("15:04")
	}
	return v.dateAndTime(t)
}
