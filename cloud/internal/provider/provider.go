// Package provider deals with lots that another company's system runs: it takes
// their entries and exits, and asks them for fees and orders.
package provider

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/boomgate/boomgate/cloud/internal/ledger"
	"github.com/boomgate/boomgate/cloud/internal/orders"
	"github.com/boomgate/boomgate/cloud/internal/outbound"
	"github.com/boomgate/boomgate/internal/ids"
	"github.com/boomgate/boomgate/internal/parking/money"
	"github.com/boomgate/boomgate/internal/parking/plate"
	"github.com/boomgate/boomgate/internal/parking/tariff"
)

const (
	// answerWithin bounds one call, for which a driver is waiting.
	answerWithin = 5 * time.Second
	// maxCalls is the most such calls that one provider gets at once.
	maxCalls = 64
)

var (
	// ErrNotPayable marks a stay that cannot be paid just now.
	ErrNotPayable = errors.New("the stay cannot be paid now")
	// ErrUnavailable marks a provider that did not answer as the contract says.
	ErrUnavailable = errors.New("the lot's provider cannot be used just now")
)

// Providers is safe for concurrent use.
type Providers struct {
	ledger    *ledger.Ledger
	transport *http.Transport
}

func New(l *ledger.Ledger) *Providers {
	transport := outbound.NewTransport()
	transport.MaxConnsPerHost, transport.MaxIdleConnsPerHost = maxCalls, maxCalls
	return &Providers{ledger: l, transport: transport}
}

func (p *Providers) Close() { p.transport.CloseIdleConnections() }

// question is the body of every call. The quote leaves out what follows Plate.
type question struct {
	Lot          string         `json:"lot"`
	ProviderStay string         `json:"provider_stay"`
	Plate        plate.Plate    `json:"plate"`
	Order        string         `json:"order,omitempty"`
	Amount       money.Amount   `json:"amount,omitempty"`
	Currency     money.Currency `json:"currency,omitempty"`
	ExpiresAt    time.Time      `json:"expires_at,omitzero"`
}

// Quote asks whether the car is inside and what it owes.
func (p *Providers) Quote(ctx context.Context, s ledger.Stay) (tariff.Quote, error) {
	quote := tariff.Quote{Currency: s.Currency}
	// Until the provider has heard of a payment, it would ask for the same fee again.
	owed, err := p.ledger.OwedAbout(ctx, s.ID.String())
	if err != nil {
		return quote, err
	}
	if slices.ContainsFunc(owed, func(d ledger.Delivery) bool { return d.Destination.IsProvider() }) {
		return quote, fmt.Errorf("%w: it has been paid, and the provider is still being told", ErrNotPayable)
	}
	body, err := p.ask(ctx, s, "quote", question{})
	if err != nil {
		return quote, err
	}
	var answer struct {
		Inside   *bool          `json:"inside"`
		Amount   *money.Amount  `json:"amount"`
		Currency money.Currency `json:"currency"`
	}
	switch {
	case json.Unmarshal(body, &answer) != nil, answer.Inside == nil:
		return quote, fmt.Errorf("%w: its quote is malformed: %.200q", ErrUnavailable, body)
	case !*answer.Inside:
		return quote, fmt.Errorf("%w: the provider says that the car is not inside", ErrNotPayable)
	case answer.Amount == nil, *answer.Amount < 0, *answer.Amount > money.Max, answer.Currency != s.Currency:
		return quote, fmt.Errorf("%w: its quote is not an amount in %s: %.200q", ErrUnavailable, s.Currency, body)
	}
	quote.Add("as quoted by "+s.Provider, *answer.Amount)
	return quote, nil
}

// Order returns the stay's open order, or makes one here and at the provider.
//
// Ours is stored first, as a draft that cannot be paid, and its id is the key of
// the provider's. So whichever step fails, asking again takes up the same pair.
func (p *Providers) Order(ctx context.Context, s ledger.Stay) (orders.Order, error) {
	last, err := p.ledger.LastOrder(ctx, s.ID)
	if err != nil {
		return orders.Order{}, err
	}
	if last != nil && !last.Draft() && last.Open(s.Stay, time.Now()) {
		return *last, nil
	}
	quote, err := p.Quote(ctx, s)
	if err != nil {
		return orders.Order{}, err
	}
	draft, err := p.ledger.Draft(ctx, s, quote)
	if err != nil || !draft.Draft() {
		return draft, err
	}
	terms := question{Order: draft.ID, Amount: draft.Amount, Currency: draft.Currency, ExpiresAt: draft.ExpiresAt}
	if _, err := p.ask(ctx, s, "confirm", terms); err != nil {
		return orders.Order{}, err
	}
	body, err := p.ask(ctx, s, "orders", terms)
	if err != nil {
		return orders.Order{}, err
	}
	var theirs struct {
		ID string `json:"id"`
	}
	if json.Unmarshal(body, &theirs) != nil || orders.CheckName("id", theirs.ID) != nil {
		return orders.Order{}, fmt.Errorf("%w: its order has no usable id: %.200q", ErrUnavailable, body)
	}
	return p.ledger.Activate(ctx, draft, theirs.ID)
}

func (p *Providers) ask(ctx context.Context, s ledger.Stay, route string, q question) ([]byte, error) {
	target, err := p.ledger.Destination(ctx, ledger.ProviderName(s.Provider))
	if err != nil {
		return nil, err
	}
	q.Lot, q.ProviderStay, q.Plate = s.Lot, s.ProviderStay, s.Plate
	body, bodyErr := json.Marshal(q)
	address, addressErr := url.JoinPath(target.URL, route)
	if err := errors.Join(bodyErr, addressErr); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, answerWithin)
	defer cancel()
	answer, err := outbound.Post(ctx, p.transport, address, target.Secret, ids.New().String(), body)
	if err == nil {
		err = answer.Err()
	}
	switch {
	case err == nil:
		return answer.Body, nil
	case answer.Refuses():
		return nil, fmt.Errorf("%w: the provider refused at /%s, perhaps for a fee that has changed: %w", ErrNotPayable, route, err)
	}
	return nil, fmt.Errorf("%w: /%s: %w", ErrUnavailable, route, err)
}
