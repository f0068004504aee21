package api

import (
	"context"
	"errors"

	"github.com/danielgtaylor/huma/v2"
	"github.com/google/uuid"

	"github.com/boomgate/boomgate/cloud/internal/access"
	"github.com/boomgate/boomgate/cloud/internal/events"
	"github.com/boomgate/boomgate/cloud/internal/ledger"
	"github.com/boomgate/boomgate/cloud/internal/outbound"
	"github.com/boomgate/boomgate/cloud/internal/provider"
	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/internal/signing"
)

func (a *API) destinationRoutes() {
	allow(a, access.Admin, operation("put-provider", "PUT /providers/{id}", "Set up a provider, or change its address"), a.putProvider)
	allow(a, access.Admin, operation("list-providers", "GET /providers", "List the providers"), a.listProviders)
	allow(a, access.Admin, operation("delete-provider", "DELETE /providers/{id}", "Remove a provider that has no lot and is owed nothing"), a.deleteBy(ledger.ProviderName))
	signed[provider.Report](a, operation("post-provider-event", "POST /providers/{id}/events", "Say that a car entered, waits at an exit, or left"), a.postReport)
	allow(a, access.Admin, operation("put-webhook", "PUT /webhooks/{id}", "Set up a webhook, or change it"), a.putWebhook)
	allow(a, access.Admin, operation("list-webhooks", "GET /webhooks", "List the webhooks"), a.listWebhooks)
	allow(a, access.Admin, operation("delete-webhook", "DELETE /webhooks/{id}", "Remove a webhook, with all that it is owed"), a.deleteBy(ledger.WebhookName))
}

// Named is the path of a provider or a webhook.
type Named struct {
	Name string `path:"id" pattern:"^[a-z0-9_-]{1,64}$" patternDescription:"1 to 64 of a-z, 0-9, - and _"`
}

// Endpoint is where a destination is called, and how the calls are signed.
type Endpoint struct {
	URL    string         `json:"url"`
	Secret signing.Secret `json:"secret,omitempty" maxLength:"256" doc:"whsec_ and at least 24 bytes in base64. If left out, it is kept or made. Only PUT answers with it"`
}

type webhookSettings struct {
	Endpoint
	events.Filter
}

type destination struct {
	ID string `json:"id"`
	Endpoint
	events.Filter
}

type putDestination[Settings any] struct {
	Named
	Body Settings
}

func (a *API) putProvider(ctx context.Context, in *putDestination[Endpoint]) (*body[destination], error) {
	return a.put(ctx, ledger.Destination{Name: ledger.ProviderName(in.Name), URL: in.Body.URL, Secret: in.Body.Secret})
}

func (a *API) putWebhook(ctx context.Context, in *putDestination[webhookSettings]) (*body[destination], error) {
	for _, lot := range in.Body.Lots {
		if err := config.CheckID(lot); err != nil {
			return nil, huma.Error422UnprocessableEntity("lots: " + err.Error())
		}
	}
	return a.put(ctx, ledger.Destination{Name: ledger.WebhookName(in.Name), URL: in.Body.URL, Secret: in.Body.Secret, Filter: in.Body.Filter})
}

func (a *API) put(ctx context.Context, d ledger.Destination) (*body[destination], error) {
	if err := outbound.CheckURL(d.URL); err != nil {
		return nil, huma.Error422UnprocessableEntity("url: " + err.Error())
	}
	if err := d.Secret.Check(); d.Secret != "" && err != nil {
		return nil, huma.Error422UnprocessableEntity("secret: " + err.Error())
	}
	d, err := a.Outbox.Put(ctx, d)
	return answer(destination{d.Name.ID(), Endpoint{d.URL, d.Secret}, d.Filter}, err)
}

func (a *API) deleteBy(name func(string) ledger.Name) func(context.Context, *Named) (*struct{}, error) {
	return func(ctx context.Context, in *Named) (*struct{}, error) {
		return nil, a.Outbox.Delete(ctx, name(in.Name))
	}
}

func (a *API) destinations(ctx context.Context, providers bool) ([]destination, error) {
	all, err := a.Ledger.Destinations(ctx)
	list := []destination{}
	for _, d := range all {
		if d.Name.IsProvider() == providers {
			list = append(list, destination{d.Name.ID(), Endpoint{URL: d.URL}, d.Filter})
		}
	}
	return list, err
}

type providerList struct {
	Providers []destination `json:"providers" nullable:"false"`
}

func (a *API) listProviders(ctx context.Context, _ *struct{}) (*body[providerList], error) {
	list, err := a.destinations(ctx, true)
	return answer(providerList{list}, err)
}

type webhookList struct {
	Webhooks []destination `json:"webhooks" nullable:"false"`
}

func (a *API) listWebhooks(ctx context.Context, _ *struct{}) (*body[webhookList], error) {
	list, err := a.destinations(ctx, false)
	return answer(webhookList{list}, err)
}

type signedReport struct {
	Named
	Signed
}

type reported struct {
	Stay uuid.UUID `json:"stay"`
}

func (a *API) postReport(ctx context.Context, in *signedReport) (*body[reported], error) {
	from, err := a.Ledger.Destination(ctx, ledger.ProviderName(in.Name))
	if errors.Is(err, ledger.ErrNotFound) {
		// A stranger learns nothing of which providers there are.
		from.Secret = signing.NewSecret()
	} else if err != nil {
		return nil, err
	}
	if err := in.verify(from.Secret); err != nil {
		return nil, err
	}
	stay, err := a.Providers.Take(ctx, in.Name, in.RawBody)
	return answer(reported{stay}, err)
}
