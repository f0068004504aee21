package station

import (
	"encoding/base64"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"net/http"
	"time"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/agent/internal/control"
	"github.com/boomgate/boomgate/internal/parking/money"
	"github.com/boomgate/boomgate/internal/parking/plate"
	"github.com/boomgate/boomgate/internal/parking/stay"
	"github.com/boomgate/boomgate/internal/parking/tariff"
	"github.com/boomgate/boomgate/internal/web"
)

type quoteJSON struct {
	ID        string      `json:"id"`
	Stay      uuid.UUID   `json:"stay"`
	Plate     plate.Plate `json:"plate"`
	ExpiresAt time.Time   `json:"expires_at"`
	tariff.Quote
}

func (a API) quote(w http.ResponseWriter, r *http.Request) {
	body, ok := web.ReadJSON[struct {
		Stay uuid.UUID `json:"stay"`
	}](w, r)
	if !ok {
		return
	}
	now := a.Clock.Now().Wall
	s := a.Journal.Listed(body.Stay)
	if s == nil {
		web.Problem(w, http.StatusNotFound, control.ErrNoStay.Error())
		return
	}
	fee, err := s.Quote(now)
	if err != nil {
		web.Problem(w, http.StatusConflict, err.Error())
		return
	}
	held := control.Quote{Stay: s.ID, Total: s.Paid + fee.Amount, Expires: now.Add(stay.Freeze).Truncate(time.Second).UTC()}
	fee.Lines = append([]tariff.Line{}, fee.Lines...)
	web.JSON(w, quoteJSON{ID: encodeQuote(held), Stay: s.ID, Plate: s.Plate, ExpiresAt: held.Expires, Quote: fee})
}

// packedQuote is a quote's id. It carries the whole quote, which therefore outlives a restart and holds at the lot's
// other gates. Sum finds damage and not forgery, which would gain nothing: a station's word on payments is trusted.
type packedQuote struct {
	Stay           uuid.UUID
	Total, Expires int64
	Sum            uint32
}

func (p packedQuote) bytes() []byte {
	packed, _ := binary.Append(nil, binary.BigEndian, p) // It has a fixed size.
	return packed
}

func encodeQuote(q control.Quote) string {
	p := packedQuote{Stay: q.Stay, Total: int64(q.Total), Expires: q.Expires.Unix()}
	p.Sum = crc32.ChecksumIEEE(p.bytes())
	return base64.RawURLEncoding.EncodeToString(p.bytes())
}

func decodeQuote(id string) (control.Quote, error) {
	var p packedQuote
	packed, err := base64.RawURLEncoding.DecodeString(id)
	if err == nil {
		_, err = binary.Decode(packed, binary.BigEndian, &p)
	}
	q := control.Quote{Stay: p.Stay, Total: money.Amount(p.Total), Expires: time.Unix(p.Expires, 0).UTC()}
	if err != nil || encodeQuote(q) != id {
		return q, errors.New("quote: give the id of a quote, just as it was answered")
	}
	return q, nil
}
