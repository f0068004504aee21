package booth

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"time"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/agent/internal/evidence"
	"github.com/boomgate/boomgate/agent/internal/lane"
	"github.com/boomgate/boomgate/internal/web"
)

// stayPictureURL is empty where this gate has no such picture.
func (b *Booth) stayPictureURL(id uuid.UUID, side evidence.Side) string {
	if !b.Pictures.Has(b.FiledUnder(id, side), side) {
		return ""
	}
	return fmt.Sprintf("/api/v1/stays/%s/pictures/%s", id, side)
}

func (b *Booth) carPictureURL(s lane.State) string {
	if s.Car.Verdict == "" || b.CarPicture(s.ID, s.Car.Serial) == nil {
		return ""
	}
	return fmt.Sprintf("/api/v1/lanes/%s/pictures/%d", s.ID, s.Car.Serial)
}

func (b *Booth) getStayPicture(w http.ResponseWriter, r *http.Request) {
	id, _ := uuid.Parse(r.PathValue("stay")) // No picture has the nil id.
	side := evidence.Side(r.PathValue("side"))
	picture, err := b.Pictures.Open(b.FiledUnder(id, side), side)
	if err != nil {
		web.Problem(w, http.StatusNotFound, "this gate has no such picture")
		return
	}
	defer picture.Close()
	serveJPEG(w, r, picture)
}

func (b *Booth) getCarPicture(w http.ResponseWriter, r *http.Request) {
	serial, _ := strconv.ParseUint(r.PathValue("car"), 10, 64) // No car has the serial 0.
	picture := b.CarPicture(r.PathValue("lane"), serial)
	if picture == nil {
		web.Problem(w, http.StatusNotFound, "that car is no longer in the lane, or has no picture")
		return
	}
	serveJPEG(w, r, bytes.NewReader(picture))
}

func serveJPEG(w http.ResponseWriter, r *http.Request, picture io.ReadSeeker) {
	w.Header().Set("Content-Type", "image/jpeg")
	http.ServeContent(w, r, "", time.Time{}, picture)
}
