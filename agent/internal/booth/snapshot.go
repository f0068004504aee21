package booth

import (
	"net/http"
	"time"

	"github.com/boomgate/boomgate/internal/web"
)

// getSnapshot is for the installer's token alone, whose holder can read the store's file anyway.
func (b *Booth) getSnapshot(w http.ResponseWriter, r *http.Request) {
	snapshot, err := b.Journal.Store.Snapshot()
	if err != nil {
		web.Problem(w, http.StatusServiceUnavailable, err.Error())
		return
	}
	defer snapshot.Close()
	w.Header().Set("Content-Type", "application/octet-stream")
	http.ServeContent(w, r, "", time.Time{}, snapshot)
}
