// Package provider is a stand-in for another company's parking system, as
// docs/providers.md describes one. It shares no code with the cloud's side of that contract.
package provider

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"sync"
	"time"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/internal/parking/money"
	"github.com/boomgate/boomgate/internal/signing"
	"github.com/boomgate/boomgate/internal/sim/rig"
)

// The provider's usual name in the cloud, and its one lot.
const (
	ID       = "acme"
	Lot      = "acme-mall"
	Currency = money.Currency("CNY")
	// Fee is what a visit costs until SetFee changes it.
	Fee = money.Amount(500)
)

// Provider is safe for concurrent use.
type Provider struct {
	Secret signing.Secret
	// ID and Lot may be changed before Join, so that one cloud can have several providers.
	ID, Lot string

	mu        sync.Mutex
	behaviour Behaviour
	// slots has room for as many notices as are served at once. It is nil where there is no limit.
	slots  chan struct{}
	cloud  string
	visits map[string]*visit
	orders map[string]*order
	stats  Stats
	// paid holds the visits in the order in which their notices were taken.
	paid []string
}

type visit struct {
	fee, paid money.Amount
	left      bool
}

type order struct {
	id, visit string
	amount    money.Amount
	paidBy    string
}

// Stats counts what the provider has seen.
type Stats struct {
	Orders int `json:"orders"`
	// Paid counts orders paid, and Repeats the notices for them that came again.
	Paid    int `json:"paid"`
	Repeats int `json:"repeats"`
	// Doubled counts notices of a second payment for one order.
	Doubled      int       `json:"doubled"`
	Rejected     int       `json:"rejected"`
	InFlight     int       `json:"in_flight"`
	MostInFlight int       `json:"most_in_flight"`
	LastPaid     time.Time `json:"last_paid,omitzero"`
}

func New(secret signing.Secret) *Provider {
	return &Provider{Secret: secret, ID: ID, Lot: Lot, visits: map[string]*visit{}, orders: map[string]*order{}}
}

func (p *Provider) Stats() Stats {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.stats
}

// PaidVisits lists the visits that were paid, in that order.
func (p *Provider) PaidVisits() []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.paid[:len(p.paid):len(p.paid)]
}

// SetFee changes what a visit costs in all.
func (p *Provider) SetFee(visitID string, fee money.Amount) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.visit(visitID).fee = fee
}

// Unpay forgets every payment, so that the same orders can be paid again in another run.
func (p *Provider) Unpay() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, o := range p.orders {
		o.paidBy, p.visit(o.visit).paid = "", 0
	}
	p.stats, p.paid = Stats{Orders: p.stats.Orders, InFlight: p.stats.InFlight}, nil
}

func (p *Provider) visit(id string) *visit {
	if p.visits[id] == nil {
		p.visits[id] = &visit{fee: Fee}
	}
	return p.visits[id]
}

// Join sets the provider and its lot up in a cloud. The URL is where the provider is served.
func (p *Provider) Join(ctx context.Context, cloud rig.Client, url string) error {
	p.mu.Lock()
	p.cloud = cloud.URL
	p.mu.Unlock()
	if _, err := rig.Call[rig.Nothing](ctx, cloud, http.MethodPut, "/providers/"+p.ID, fmt.Appendf(nil, `{"url":%q,"secret":%q}`, url, p.Secret)); err != nil {
		return err
	}
	lot := fmt.Appendf(nil, "lot = %q\nversion = 1\ncurrency = %q\ntime_zone = \"Asia/Shanghai\"\nprovider = %q\n", p.Lot, Currency, p.ID)
	_, err := rig.Call[rig.Nothing](ctx, cloud, http.MethodPut, "/lots/"+p.Lot+"/config", lot)
	return err
}

// Event is something that a car does.
type Event string

const (
	Entered Event = "entered"
	Waiting Event = "waiting"
	Exited  Event = "exited"
)

// Report tells the cloud that it has joined what a car did, and returns the cloud's id for the stay. The plate is also the visit's id.
func (p *Provider) Report(ctx context.Context, event Event, plate string) (uuid.UUID, error) {
	p.mu.Lock()
	p.visit(plate).left = event == Exited
	cloud := p.cloud
	p.mu.Unlock()
	body, err := json.Marshal(map[string]string{
		"type": string(event), "lot": p.Lot, "provider_stay": plate, "plate": plate, "at": time.Now().Format(time.RFC3339Nano),
	})
	if err != nil {
		return uuid.Nil, err
	}
	request, err := p.Secret.Post(ctx, cloud+"/api/v1/providers/"+p.ID+"/events", uuid.NewString(), body)
	if err != nil {
		return uuid.Nil, err
	}
	answer, err := rig.Send[struct{ Stay uuid.UUID }](request)
	return answer.Stay, err
}
