package provider

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/cloud/internal/ledger"
	"github.com/boomgate/boomgate/cloud/internal/orders"
	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/plate"
	"github.com/boomgate/boomgate/internal/parking/policy"
)

// ErrBadReport marks a report that is refused for what it says.
var ErrBadReport = errors.New("the event is refused")

// Report is a provider's word that a car did something.
type Report struct {
	Type         fact.Kind `json:"type" enum:"entered,waiting,exited"`
	Lot          string    `json:"lot"`
	ProviderStay string    `json:"provider_stay" doc:"The provider's id for the stay, unique within the lot"`
	Plate        string    `json:"plate"`
	At           time.Time `json:"at"`
	Lane         string    `json:"lane,omitempty"`
}

// visits is the namespace of the ids that are derived from a provider's own. It must never change.
var visits = uuid.MustParse("6d1c3a52-8f47-4b0e-9a35-b7e2c41d08f9")

// Take stores a report from a provider whose signature is good, and returns the stay's id.
func (p *Providers) Take(ctx context.Context, provider string, body []byte) (uuid.UUID, error) {
	var report Report
	if err := json.Unmarshal(body, &report); err != nil {
		return uuid.Nil, fmt.Errorf("%w: %w", ErrBadReport, err)
	}
	if err := config.CheckID(report.Lot); err != nil {
		return uuid.Nil, fmt.Errorf("%w: lot: %w", ErrBadReport, err)
	}
	lot, err := p.ledger.Lot(ctx, report.Lot)
	if errors.Is(err, ledger.ErrNotFound) || err == nil && lot.Provider != provider {
		return uuid.Nil, fmt.Errorf("%w: lot: %q is not a lot of provider %q", ErrBadReport, report.Lot, provider)
	}
	if err != nil {
		return uuid.Nil, err
	}
	f, err := report.fact(lot)
	if err != nil {
		return uuid.Nil, fmt.Errorf("%w: %w", ErrBadReport, err)
	}
	return f.Stay, p.ledger.Report(ctx, f)
}

// fact derives its ids from the report, so that a repeat is the same fact.
func (r Report) fact(lot *policy.Policy) (fact.Fact, error) {
	if err := orders.CheckName("provider_stay", r.ProviderStay); err != nil {
		return fact.Fact{}, err
	}
	if r.Lane != "" {
		if err := orders.CheckName("lane", r.Lane); err != nil {
			return fact.Fact{}, err
		}
	}
	id, err := plate.Parse(r.Plate)
	if err != nil {
		return fact.Fact{}, fmt.Errorf("plate: %w", err)
	}
	var body fact.Body
	name := string(r.Type)
	switch r.Type {
	case fact.KindEntered:
		body = fact.Entered{Lane: r.Lane, Currency: lot.Money(), Provider: lot.Provider, ProviderStay: r.ProviderStay}
	case fact.KindWaiting:
		body, name = fact.Waiting{Lane: r.Lane}, name+r.At.UTC().Format(time.RFC3339Nano)
	case fact.KindExited:
		body = fact.Exited{Lane: r.Lane, Reason: fact.ReasonProvider}
	default:
		return fact.Fact{}, fmt.Errorf(`type: %.70q is not one of "entered", "waiting", "exited"`, r.Type)
	}
	stay := uuid.NewSHA1(visits, []byte(lot.Provider+"/"+lot.ID+"/"+r.ProviderStay))
	return fact.New(fact.Header{ID: uuid.NewSHA1(stay, []byte(name)), Lot: lot.ID, Stay: stay, At: r.At}, body, fact.Personal{Plate: id})
}
