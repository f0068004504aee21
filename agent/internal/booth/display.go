package booth

import (
	"fmt"
	"html/template"
	"net/http"
	"unicode/utf8"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/agent/internal/prompt"
	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/internal/web"
)

var displayTemplates = template.Must(template.New("").Funcs(template.FuncMap{"length": utf8.RuneCountInString}).ParseFS(files, "page/display.html"))

type displayView struct {
	prompt.Prompt
	Lot      string
	Language config.Language
	// Code is empty unless the driver can pay by phone.
	Code template.HTML
	// Caption takes the place of the usual words under the Code.
	Caption string
}

// getDisplay serves the page for a monitor that faces a lane's drivers.
func (b *Booth) getDisplay(w http.ResponseWriter, r *http.Request) {
	if _, err := b.Prompt(r.PathValue("lane")); err != nil {
		refuse(w, r, err)
		return
	}
	web.LivePage[displayView]{Templates: displayTemplates, Changed: b.Shown, View: func(r *http.Request) displayView {
		shown, _ := b.Prompt(r.PathValue("lane")) // The lane exists.
		view := displayView{Prompt: shown, Lot: b.Policy().Name, Language: b.Policy().Language}
		if address := b.payAddress(shown.Payable); address != "" {
			view.Code, _ = web.QR(address) // The lot file's limits keep it short enough.
		}
		b.addPayCodes(&view, r.PathValue("lane"))
		return view
	}}.ServeHTTP(w, r)
}

// payAddress is the pay page of a stay. It is empty while a payment made there could not reach this gate.
func (b *Booth) payAddress(id uuid.UUID) string {
	lot := b.Policy()
	if id == uuid.Nil || lot.PayURL == "" || !b.Uplink.Sync || !b.Uplink.Online() {
		return ""
	}
	return fmt.Sprintf("%s/pay/%s/stay/%s", lot.PayURL, lot.ID, id)
}
