package phone

import (
	"time"

	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/internal/words"
)

const languageCookie Cookie = "boomgate_language"

type Message = words.Message

func (v *Visit) Say(m Message, values ...string) string {
	return v.kit.catalogue.Say(v.Language(), m, values...)
}

func (v *Visit) Language() config.Language {
	otherwise := config.English
	if v.Lot != nil {
		otherwise = v.Lot.Language
	}
	return words.Choose(v.R, v.Recall(languageCookie), otherwise)
}

// These forms read the same in every language. Times are on the lot's clock, and seconds are cut off, so "leave by" is never late.

func (v *Visit) Date(t time.Time) string { return t.In(v.Lot.Zone).Format(time.DateOnly) }

func (v *Visit) DateAndTime(t time.Time) string { return t.In(v.Lot.Zone).Format("2006-01-02 15:04") }

// When leaves out today's date.
func (v *Visit) When(t time.Time) string {
	if v.Date(t) == v.Date(v.Now) {
		return t.In(v.Lot.Zone).Format("15:04")
	}
	return v.DateAndTime(t)
}
