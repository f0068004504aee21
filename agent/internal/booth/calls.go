package booth

import (
	"net/http"
	"strings"
)

var callPages = parsePages("page/calls.html")

// callView is a lane that wants a person, as the pages away from the lanes show it.
type callView struct {
	ID, Calls, Text string
}

// withCalls gives a page's script the stream of those lanes, so that no car waits unnoticed while cash is counted or a PIN typed.
func (b *Booth) withCalls(page http.HandlerFunc) http.HandlerFunc {
	stream := livePage(b, callPages, b.viewCalls)
	return func(w http.ResponseWriter, r *http.Request) {
		// The sign-in page is also served to strangers.
		if r.Header.Get("Accept") == "text/event-stream" && (atBooth(r) || by(r) != "") {
			stream(w, r)
		} else {
			page(w, r)
		}
	}
}

func (b *Booth) viewCalls(r *http.Request) (views []callView) {
	f := b.frame(r)
	for _, state := range b.Lanes() {
		call := calls(state)
		if call == "" {
			continue
		}
		need := f.verdictWords(state.Car.Verdict).Text
		if state.Troubles.Help {
			need = f.troubleWords(state.Troubles)
		} else if !state.Car.Waiting() {
			need = f.armWords(state).Text
		}
		text := strings.Join([]string{f.name("direction_", string(state.Direction)), string(state.Car.Plate), need}, " ")
		views = append(views, callView{ID: state.ID, Calls: call, Text: text})
	}
	return views
}
