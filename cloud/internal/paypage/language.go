package paypage

import (
	"embed"
	"time"

	"github.com/boomgate/boomgate/cloud/internal/feewords"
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

func (v *visit) fees() feewords.Reader { return feewords.Reader(v.language()) }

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
