package booth

import (
	"html/template"
	"net/http"
	"unicode/utf8"

	"github.com/boomgate/boomgate/agent/internal/prompt"
	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/internal/web"
)

var displayTemplates = template.Must(template.New("").Funcs(template.FuncMap{"length": utf8.RuneCountInString}).ParseFS(files, "page/display.html"))

type displayView struct {
	prompt.Prompt
	Lot      string
	Language config.Language
}

// getDisplay serves the page for a monitor that faces a lane's drivers.
func (b *Booth) getDisplay(w http.ResponseWriter, r *http.Request) {
	if _, err := b.Prompt(r.PathValue("lane")); err != nil {
		refuse(w, err)
		return
	}
	web.LivePage[displayView]{Templates: displayTemplates, Changed: b.Shown, View: func(r *http.Request) displayView {
		shown, _ := b.Prompt(r.PathValue("lane")) // The lane exists.
		return displayView{Prompt: shown, Lot: b.Policy().Name, Language: b.Policy().Language}
	}}.ServeHTTP(w, r)
}
