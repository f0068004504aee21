package rig

import (
	"bytes"
	"context"
	"encoding/json"
	"net/http"

	"github.com/boomgate/boomgate/internal/parking/money"
)

// Buyer uses the drivers' pages for bays, in JSON.
type Buyer struct {
	URL string
	// Address is who a proxy would say that the buyer is. It may be empty.
	Address string
}

// BayMap has a letter for each cell: f free, h held and s sold.
type BayMap struct {
	Rows       []string
	Free, Sold int
}

type Pick struct {
	Bay   string `json:"bay"`
	Plate string `json:"plate"`
}

// Booking is what its buyer is told of one.
type Booking struct {
	Path, Slot, State string
	Bays              []Pick
	LeftMS            int64 `json:"left_ms"`
	Paid, Refunded    money.Amount
}

func asBuyer[Answer any](ctx context.Context, b Buyer, method, path string, body []byte) (answer Answer, err error) {
	request, err := http.NewRequestWithContext(ctx, method, b.URL+path, bytes.NewReader(body))
	if err != nil {
		return answer, err
	}
	if request.Header.Set("Accept", "application/json"); b.Address != "" {
		request.Header.Set("X-Forwarded-For", b.Address)
	}
	return Send[Answer](request)
}

// Map takes the path of a slot's page, as Hold does.
func (b Buyer) Map(ctx context.Context, slot string) (BayMap, error) {
	return asBuyer[BayMap](ctx, b, http.MethodGet, slot+"/map", nil)
}

func (b Buyer) Hold(ctx context.Context, slot string, picks ...Pick) (Booking, error) {
	body, _ := json.Marshal(map[string][]Pick{"picks": picks}) // It holds only texts.
	return asBuyer[Booking](ctx, b, http.MethodPost, slot+"/hold", body)
}

// CheckOut returns the path of the test checkout's page.
func (b Buyer) CheckOut(ctx context.Context, booking Booking) (string, error) {
	answer, err := asBuyer[struct {
		URL string `json:"checkout_url"`
	}](ctx, b, http.MethodPost, booking.Path, nil)
	return answer.URL, err
}

// Pay pays at the test checkout, and follows it back to the booking.
func (b Buyer) Pay(ctx context.Context, checkout string) (Booking, error) {
	return asBuyer[Booking](ctx, b, http.MethodPost, checkout, nil)
}

func (b Buyer) Reread(ctx context.Context, booking Booking) (Booking, error) {
	return asBuyer[Booking](ctx, b, http.MethodGet, booking.Path, nil)
}
