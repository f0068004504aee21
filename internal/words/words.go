// Package words gives pages their texts in the reader's language.
package words

import (
	"io/fs"
	"net/http"
	"slices"

	"github.com/nicksnyder/go-i18n/v2/i18n"
	"github.com/pelletier/go-toml/v2"
	"golang.org/x/text/language"

	"github.com/boomgate/boomgate/config"
)

// Languages are those that every page speaks.
var Languages = []config.Language{config.English, config.Chinese}

// Other is the language that a page's switch offers.
func Other(l config.Language) config.Language {
	return Languages[(slices.Index(Languages, l)+1)%len(Languages)]
}

// Message is a key of a catalogue.
type Message string

// Catalogue holds one set of messages in every language.
type Catalogue struct{ bundle *i18n.Bundle }

// MustLoad reads embedded files named words/LANGUAGE.toml or words/PART.LANGUAGE.toml.
func MustLoad(files fs.FS) Catalogue {
	bundle := i18n.NewBundle(language.English)
	bundle.RegisterUnmarshalFunc("toml", toml.Unmarshal)
	names, _ := fs.Glob(files, "words/*.toml") // The pattern is well formed.
	for _, name := range names {
		if _, err := bundle.LoadMessageFileFS(files, name); err != nil {
			panic(err)
		}
	}
	return Catalogue{bundle}
}

// Say fills a message in from values, which are names and texts by turns. It panics if there is no such message.
func (c Catalogue) Say(l config.Language, m Message, values ...string) string {
	text, ok := c.Find(l, m, values...)
	if !ok {
		panic("there is no message " + string(m) + " in " + string(l))
	}
	return text
}

// Find is Say for a key that comes from data, which a later version may have written.
func (c Catalogue) Find(l config.Language, m Message, values ...string) (string, bool) {
	data := map[string]string{}
	for pair := range slices.Chunk(values, 2) {
		data[pair[0]] = pair[1]
	}
	text, err := i18n.NewLocalizer(c.bundle, string(l)).Localize(&i18n.LocalizeConfig{MessageID: string(m), TemplateData: data})
	return text, err == nil
}

// maxAcceptLanguage is the most of the header that is read. Browsers send a tenth of it.
const maxAcceptLanguage = 512

// Choose goes by the page's switch (?lang=), then by the choice remembered from it, and then by the browser's settings.
func Choose(r *http.Request, remembered string, otherwise config.Language) config.Language {
	wanted := []string{r.URL.Query().Get("lang"), remembered}
	header := r.Header.Get("Accept-Language")
	tags, _, _ := language.ParseAcceptLanguage(header[:min(len(header), maxAcceptLanguage)]) // A header that cannot be read asks for nothing.
	for _, tag := range tags {
		base, _, _ := tag.Raw()
		wanted = append(wanted, base.String())
	}
	for _, name := range wanted {
		if l := config.Language(name); slices.Contains(Languages, l) {
			return l
		}
	}
	return otherwise
}
