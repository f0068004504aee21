package booth

import (
	"net/http"

	"github.com/boomgate/boomgate/agent/internal/prompt"
	"github.com/boomgate/boomgate/internal/web"
)

type codeBody struct {
	Code string `json:"code"`
}

func (b *Booth) takeCode(r *http.Request, body codeBody) error {
	return b.TakeCode(r.Context(), r.PathValue("lane"), body.Code)
}

// addPayCodes gives a display the ticket of an offline gate, and what its keypad has to say.
func (b *Booth) addPayCodes(view *displayView, laneID string) {
	if address := b.ShowTicket(laneID); address != "" {
		view.Code, _ = web.QR(address) // The lot file's limits keep it short enough.
		if view.Signal == prompt.Stop {
			view.Caption = catalogue.Say(view.Language, "scan_for_code")
		}
	}
	switch echo := b.Echo(laneID); {
	case view.Signal == prompt.Go:
	case echo.Typed != "":
		view.Note = echo.Typed + " #"
	case echo.Waiting:
		view.Note = catalogue.Say(view.Language, "code_waiting")
	case echo.Refused:
		view.Note = catalogue.Say(view.Language, "code_refused")
	}
}
