package paypage

import (
	"embed"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/nicksnyder/go-i18n/v2/i18n"
	"github.com/pelletier/go-toml/v2"
	"golang.org/x/text/language"

	"github.com/boomgate/boomgate/config"
)

//go:embed words
var catalogues embed.FS

var (
	languages = []config.Language{config.English, config.Chinese}
	bundle    = loadCatalogues()
)

func loadCatalogues() *i18n.Bundle {
	b := i18n.NewBundle(language.English)
	b.RegisterUnmarshalFunc("toml", toml.Unmarshal)
	for _, l := range languages {
		if _, err := b.LoadMessageFileFS(catalogues, "words/"+string(l)+".toml"); err != nil {
			panic(err)
		}
	}
	return b
}

// message is a key of the catalogues.
type message string

// translate fills a message in from values, which are names and texts by turns.
func translate(l config.Language, m message, values ...string) string {
	data := map[string]string{}
	for pair := range slices.Chunk(values, 2) {
		data[pair[0]] = pair[1]
	}
	return i18n.NewLocalizer(bundle, string(l)).MustLocalize(&i18n.LocalizeConfig{MessageID: string(m), TemplateData: data})
}

func (v *visit) say(m message, values ...string) string { return translate(v.language(), m, values...) }

// maxAcceptLanguage is the most of the header that is read. Browsers send a tenth of it.
const maxAcceptLanguage = 512

// language goes by the page's switch, then by the phone's settings, and then by the lot.
func (v *visit) language() config.Language {
	wanted := []string{v.r.URL.Query().Get("lang"), v.recall(languageCookie)}
	header := v.r.Header.Get("Accept-Language")
	tags, _, _ := language.ParseAcceptLanguage(header[:min(len(header), maxAcceptLanguage)]) // A header that cannot be read asks for nothing.
	for _, tag := range tags {
		base, _, _ := tag.Raw()
		wanted = append(wanted, base.String())
	}
	for _, name := range wanted {
		if l := config.Language(name); slices.Contains(languages, l) {
			return l
		}
	}
	if v.lot != nil {
		return v.lot.Language
	}
	return config.English
}

func otherLanguage(l config.Language) config.Language {
	return languages[(slices.Index(languages, l)+1)%len(languages)]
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
