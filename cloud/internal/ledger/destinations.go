package ledger

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/boomgate/boomgate/cloud/internal/events"
	"github.com/boomgate/boomgate/internal/parking/policy"
	"github.com/boomgate/boomgate/internal/signing"
)

// Name is a destination's kind and id, such as "provider/acme".
type Name string

func ProviderName(id string) Name { return Name("provider/" + id) }
func WebhookName(id string) Name  { return Name("webhook/" + id) }

func (n Name) Kind() string {
	kind, _, _ := strings.Cut(string(n), "/")
	return kind
}

func (n Name) ID() string       { return strings.TrimPrefix(string(n), n.Kind()+"/") }
func (n Name) IsProvider() bool { return n.Kind() == "provider" }

// Destination is a provider or a webhook.
type Destination struct {
	Name   Name
	URL    string
	Secret signing.Secret
	// Filter applies to webhooks.
	Filter events.Filter
}

const selectDestinations = `SELECT name, url, secret, filter FROM destinations`

func scanDestination(rows *sql.Rows) (d Destination, err error) {
	var filter []byte
	if err := rows.Scan(&d.Name, &d.URL, &d.Secret, &filter); err != nil {
		return d, err
	}
	err = json.Unmarshal(filter, &d.Filter)
	return d, err
}

func destinationByName(ctx context.Context, from source, name Name) (Destination, error) {
	d, err := queryOne(ctx, from, scanDestination, selectDestinations+` WHERE name = $1`, string(name))
	if d == nil {
		return Destination{}, orNotFound(err, name.Kind(), name.ID())
	}
	return *d, nil
}

func (l *Ledger) Destination(ctx context.Context, name Name) (Destination, error) {
	return destinationByName(ctx, l.db, name)
}

func (l *Ledger) Destinations(ctx context.Context) ([]Destination, error) {
	return queryAll(ctx, l.db, scanDestination, selectDestinations+` ORDER BY name`)
}

// PutDestination stores a destination. One given no secret keeps the one it has, or gets a new one.
func (l *Ledger) PutDestination(ctx context.Context, d Destination) (Destination, error) {
	filter, err := json.Marshal(d.Filter)
	if err != nil {
		return d, err
	}
	return writeFor(ctx, l, func(t *tx) (Destination, error) {
		t.destinations = nil
		err := t.exec(`INSERT INTO destinations VALUES ($1, $2, $3, $4) ON CONFLICT (name) DO UPDATE SET
			url = excluded.url, filter = excluded.filter, secret = COALESCE(NULLIF($5, ''), destinations.secret)`,
			string(d.Name), d.URL, string(cmp.Or(d.Secret, signing.NewSecret())), filter, string(d.Secret))
		if err != nil {
			return d, err
		}
		return destinationByName(t.ctx, t, d.Name)
	})
}

// DeleteDestination removes a webhook with all that it is owed, or a provider that has no lot and is owed nothing.
func (l *Ledger) DeleteDestination(ctx context.Context, name Name) error {
	return l.write(ctx, func(t *tx) error {
		if name.IsProvider() {
			if err := t.checkUnused(name); err != nil {
				return err
			}
		}
		if removed, err := t.change(`DELETE FROM destinations WHERE name = $1`, string(name)); !removed {
			return orNotFound(err, name.Kind(), name.ID())
		}
		t.destinations = nil
		return t.exec(`DELETE FROM deliveries WHERE destination = $1`, string(name))
	})
}

func (t *tx) checkUnused(provider Name) error {
	lots, err := queryAll(t.ctx, t, t.scanLot, `SELECT id, file FROM lots`)
	if err != nil {
		return err
	}
	if i := slices.IndexFunc(lots, func(p *policy.Policy) bool { return p.Provider == provider.ID() }); i >= 0 {
		return conflict(fmt.Errorf("the provider still runs lot %q", lots[i].ID))
	}
	owed, err := queryOne(t.ctx, t, column[int64], `SELECT n FROM deliveries WHERE destination = $1 LIMIT 1`, string(provider))
	if owed != nil {
		return conflict(fmt.Errorf("the provider is still owed notices, such as delivery %d", *owed))
	}
	return err
}

func (t *tx) allDestinations() (_ []Destination, err error) {
	if t.destinations == nil {
		t.destinations, err = queryAll(t.ctx, t, scanDestination, selectDestinations)
	}
	return t.destinations, err
}

func (t *tx) exists(name Name) (bool, error) {
	all, err := t.allDestinations()
	return slices.ContainsFunc(all, func(d Destination) bool { return d.Name == name }), err
}

func (t *tx) tellWebhooks(event events.Event) error {
	all, err := t.allDestinations()
	if err != nil {
		return err
	}
	var payload []byte
	for _, webhook := range all {
		if webhook.Name.IsProvider() || !webhook.Filter.Wants(event) {
			continue
		}
		if payload == nil {
			payload, err = json.Marshal(event)
		}
		if err == nil {
			_, err = t.owe(Delivery{Destination: webhook.Name, Subject: event.Subject(), MessageID: event.ID.String(), Payload: payload})
		}
		if err != nil {
			return err
		}
	}
	return nil
}
