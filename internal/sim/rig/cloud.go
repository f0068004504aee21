package rig

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"path/filepath"
	"time"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/internal/parking/money"
	"github.com/boomgate/boomgate/internal/parking/stay"
	"github.com/boomgate/boomgate/internal/secret"
	"github.com/boomgate/boomgate/internal/signing"
)

// Cloud calls a cloud's API, as its admin and as its payment system.
type Cloud struct {
	Client
	NoticeSecret signing.Secret
}

// DialCloud reads the secrets of the cloud whose file is in dir.
func DialCloud(url, dir string) (Cloud, error) {
	token, tokenErr := secret.Read(filepath.Join(dir, "admin.token"))
	notices, noticesErr := secret.Read(filepath.Join(dir, "notices.secret"))
	return Cloud{Client{URL: url, Token: token}, signing.Secret(notices)}, errors.Join(tokenErr, noticesErr)
}

// SetUp stores a lot file and registers the lot's gates.
func (c Cloud) SetUp(ctx context.Context, lot Lot, gates ...string) error {
	_, err := Call[Nothing](ctx, c.Client, http.MethodPut, "/lots/"+lot.Name()+"/config", lot.Text())
	for i := 0; err == nil && i < len(gates); i++ {
		_, err = Call[Nothing](ctx, c.Client, http.MethodPut, "/lots/"+lot.Name()+"/gates/"+gates[i], nil)
	}
	return err
}

// Stays returns the stays of just this plate, or every stay if it is empty.
func (c Cloud) Stays(ctx context.Context, lot, plate string) ([]stay.Summary, error) {
	return staysOf(ctx, c.Client, "/lots/"+lot+"/stays", plate)
}

// AllStays reads every page of a lot's stays.
func (c Cloud) AllStays(ctx context.Context, lot string) (all []stay.Summary, err error) {
	for before := ""; ; {
		page, err := Get[struct {
			Stays []stay.Summary
			Next  string
		}](ctx, c.Client, "/lots/"+lot+"/stays?before="+url.QueryEscape(before))
		if all, before = append(all, page.Stays...), page.Next; err != nil || before == "" {
			return all, err
		}
	}
}

type Order struct {
	ID        string         `json:"id"`
	Stay      uuid.UUID      `json:"stay"`
	Amount    money.Amount   `json:"amount"`
	Currency  money.Currency `json:"currency"`
	ExpiresAt time.Time      `json:"expires_at"`
}

func (c Cloud) Order(ctx context.Context, stay uuid.UUID) (Order, error) {
	return Call[Order](ctx, c.Client, http.MethodPost, "/orders", fmt.Appendf(nil, `{"stay":%q}`, stay))
}

type Notice struct {
	ID       string         `json:"id"`
	Order    string         `json:"order"`
	Amount   money.Amount   `json:"amount"`
	Currency money.Currency `json:"currency"`
	PaidAt   time.Time      `json:"paid_at"`
}

// Paid returns the notice that a payment system would send for the order.
func (o Order) Paid() Notice {
	return Notice{ID: "pay-" + o.ID, Order: o.ID, Amount: o.Amount, Currency: o.Currency, PaidAt: time.Now().UTC()}
}

func (n Notice) JSON() []byte {
	encoded, _ := json.Marshal(n) // Its time is the only thing that could fail, and that is the present.
	return encoded
}

type Receipt struct {
	Honoured  bool   `json:"honoured"`
	Repeat    bool   `json:"repeat"`
	Exception string `json:"exception"`
}

// Notify sends a body to the route for notices, signed.
func (c Cloud) Notify(ctx context.Context, body []byte) (Receipt, error) {
	request, err := c.NoticeSecret.Post(ctx, c.URL+"/api/v1/notices", uuid.NewString(), body)
	if err != nil {
		return Receipt{}, err
	}
	return Send[Receipt](request)
}
