// Package platform takes payments through an outside trading platform, by the HTTP contract in docs/checkout.md.
package platform

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/boomgate/boomgate/cloud/internal/checkout"
	"github.com/boomgate/boomgate/cloud/internal/intake"
	"github.com/boomgate/boomgate/cloud/internal/orders"
	"github.com/boomgate/boomgate/cloud/internal/outbound"
	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/internal/ids"
	"github.com/boomgate/boomgate/internal/parking/money"
	"github.com/boomgate/boomgate/internal/secret"
	"github.com/boomgate/boomgate/internal/signing"
)

const (
	callWithin = 20 * time.Second
	maxPageURL = 4096
)

// Platform is a checkout.System.
type Platform struct {
	url       string
	secret    signing.Secret
	transport http.RoundTripper
}

// New reads the secret. Its errors begin with the key at fault.
func New(settings config.Checkout) (*Platform, error) {
	if err := outbound.CheckURL(settings.URL); err != nil {
		return nil, fmt.Errorf("url: %w", err)
	}
	text, err := secret.Ensure(settings.SecretFile, string(signing.NewSecret()))
	if err == nil {
		err = signing.Secret(text).Check()
	}
	if err != nil {
		return nil, fmt.Errorf("secret_file: %w", err)
	}
	return &Platform{url: strings.TrimSuffix(settings.URL, "/"), secret: signing.Secret(text), transport: outbound.NewTransport()}, nil
}

// Source is empty, since the platform's notices come as any payment system's do.
func (*Platform) Source() string { return "" }

// request is the body of any call. It names the call, since a signature does not cover the path.
type request struct {
	Call      string         `json:"call"`
	Refund    string         `json:"refund,omitempty"`
	Payment   string         `json:"payment,omitempty"`
	Order     string         `json:"order,omitempty"`
	Lot       string         `json:"lot,omitempty"`
	Amount    money.Amount   `json:"amount,omitempty"`
	Currency  money.Currency `json:"currency,omitempty"`
	ExpiresAt time.Time      `json:"expires_at,omitzero"`
	Title     string         `json:"title,omitempty"`
	Language  string         `json:"language,omitempty"`
	ReturnURL string         `json:"return_url,omitempty"`
	CancelURL string         `json:"cancel_url,omitempty"`
	Reason    string         `json:"reason,omitempty"`
	From      time.Time      `json:"from,omitzero"`
	Until     time.Time      `json:"until,omitzero"`
	After     string         `json:"after,omitempty"`
}

// post returns the answer's status, which is 0 if none came.
func post[Reply any](ctx context.Context, p *Platform, r request) (reply Reply, status int, err error) {
	ctx, cancel := context.WithTimeout(ctx, callWithin)
	defer cancel()
	body, err := json.Marshal(r)
	if err != nil {
		return reply, 0, err
	}
	answer, err := outbound.Post(ctx, p.transport, p.url+"/"+r.Call, p.secret, ids.New().String(), body)
	if err == nil {
		err = answer.Err()
	}
	if err == nil {
		if err = json.Unmarshal(answer.Body, &reply); err != nil {
			err = fmt.Errorf("its answer is not the JSON expected, or is over 64 KiB: %w", err)
		}
	}
	if err != nil {
		err = fmt.Errorf("the platform's /%s: %w", r.Call, err)
	}
	return reply, answer.Status, err
}

func (p *Platform) Open(ctx context.Context, c orders.Checkout) (orders.Session, error) {
	o := c.Order
	reply, status, err := post[struct{ URL string }](ctx, p, request{
		Call: "open", Order: o.ID, Lot: o.Lot, Amount: o.Amount, Currency: o.Currency, ExpiresAt: o.ExpiresAt,
		Title: c.Title, Language: c.Language, ReturnURL: c.ReturnURL, CancelURL: c.CancelURL(),
	})
	if status == http.StatusUnprocessableEntity {
		err = fmt.Errorf("%w: %w", checkout.ErrAmount, err)
	}
	if err != nil {
		return orders.Session{}, err
	}
	if page, err := url.Parse(reply.URL); err != nil || len(reply.URL) > maxPageURL || page.Host == "" || page.Scheme != "https" && page.Scheme != "http" {
		return orders.Session{}, fmt.Errorf("the platform's /open: url: %.70q is not a web address", reply.URL)
	}
	return orders.Session{URL: reply.URL}, nil
}

func (p *Platform) Look(ctx context.Context, c orders.Checkout) (checkout.Status, error) {
	return p.ask(ctx, "status", c.Order.ID)
}

func (p *Platform) Close(ctx context.Context, c orders.Checkout) (checkout.Status, error) {
	return p.ask(ctx, "close", c.Order.ID)
}

func (p *Platform) ask(ctx context.Context, call, orderID string) (checkout.Status, error) {
	reply, _, err := post[struct {
		State    orders.Stage
		Payments []json.RawMessage
	}](ctx, p, request{Call: call, Order: orderID})
	if err != nil {
		return checkout.Status{}, err
	}
	if reply.State != orders.Open && reply.State != orders.Closed {
		return checkout.Status{}, fmt.Errorf(`the platform's /%s: state: %.70q is neither "open" nor "closed"`, call, reply.State)
	}
	status := checkout.Status{Stage: reply.State}
	for _, record := range reply.Payments {
		// It is read just as its notice is, so that the two are one payment.
		payment, err := intake.Decode(record, config.StandardNotice())
		if err == nil && payment.Order != orderID {
			err = errors.New("it is for another order")
		}
		if err != nil {
			return checkout.Status{}, fmt.Errorf("the platform's /%s: a payment: %w", call, err)
		}
		status.Payments = append(status.Payments, payment)
	}
	return status, nil
}

// Refund takes only a 2xx for a refusal. Any other answer may be a proxy's, about a refund that was made.
func (p *Platform) Refund(ctx context.Context, r orders.Refund) (orders.Outcome, error) {
	reply, _, err := post[struct {
		ID, Failure string
		State       orders.RefundState
	}](ctx, p, request{Call: "refund", Refund: r.ID, Payment: r.Payment, Order: r.Order, Amount: r.Amount, Currency: r.Currency, Reason: r.Reason})
	if err != nil {
		return orders.Outcome{}, err
	}
	outcome := orders.Outcome{State: reply.State, TheirID: cmp.Or(reply.ID, r.ID)}
	switch reply.State {
	case orders.Pending, orders.Succeeded:
	case orders.Failed:
		outcome.Failure = cmp.Or(reply.Failure, "the platform gave no reason")
	default:
		return outcome, fmt.Errorf(`the platform's /refund: state: %.70q is not "pending", "succeeded" or "failed"`, reply.State)
	}
	return outcome, orders.CheckName("the platform's /refund: id", outcome.TheirID)
}

func (p *Platform) Statement(ctx context.Context, from, until time.Time) (lines []orders.Movement, err error) {
	for after := ""; ; {
		page, status, err := post[struct {
			Lines []orders.Movement
			Next  string
		}](ctx, p, request{Call: "statement", From: from.UTC(), Until: until.UTC(), After: after})
		if status == http.StatusNotImplemented {
			err = fmt.Errorf("%w: the platform keeps no list; upload its statement", checkout.ErrUnsupported)
		}
		if err != nil {
			return nil, err
		}
		for _, line := range page.Lines {
			if err := checkLine(line); err != nil {
				return nil, fmt.Errorf("the platform's /statement: line %d: %w", len(lines)+1, err)
			}
			line.Currency, line.Lot, line.Row = money.Currency(strings.ToUpper(string(line.Currency))), "", 0
			lines = append(lines, line)
		}
		switch {
		case len(lines) > checkout.MaxStatement:
			return nil, checkout.ErrLongStatement
		case page.Next == "":
			return lines, nil
		case page.Next == after || len(page.Lines) == 0:
			return nil, errors.New("the platform's /statement: its pages do not move on")
		}
		after = page.Next
	}
}

func checkLine(line orders.Movement) error {
	switch {
	case line.Type != orders.In && line.Type != orders.Out:
		return errors.New(`type: it is neither "payment" nor "refund"`)
	case line.Amount < 0 || line.Amount > money.Max:
		return errors.New("amount: it is out of range")
	case line.At.IsZero() || line.At.Year() < 1970 || line.At.Year() > 2200:
		return errors.New("at: it is missing or out of range")
	}
	return errors.Join(
		orders.CheckName("id", line.ID), orders.CheckName("currency", string(line.Currency)),
		orders.CheckOptionalName("payment", line.Payment), orders.CheckOptionalName("order", line.Order),
	)
}
