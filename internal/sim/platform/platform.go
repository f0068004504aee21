// Package platform simulates an outside trading platform, by the HTTP contract in docs/checkout.md.
package platform

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/boomgate/boomgate/internal/signing"
	"github.com/boomgate/boomgate/internal/sim/till"
)

const (
	leastAmount  = 50
	linesPerPage = 100
)

// Platform listens on loopback.
type Platform struct {
	*till.Till
	*httptest.Server
	secret signing.Secret

	// mu makes requests take turns.
	mu     sync.Mutex
	orders map[string]call
	closed map[string]bool
	// refused holds why, by the merchant's name for the refund.
	refused map[string]string
	told    int
}

type call struct {
	Call, Order, Currency, Title, Refund, Payment, After string

	Amount      int64
	ExpiresAt   time.Time `json:"expires_at"`
	ReturnURL   string    `json:"return_url"`
	CancelURL   string    `json:"cancel_url"`
	From, Until time.Time
}

func Start() *Platform {
	p := &Platform{
		Till: till.New("trade-", "back-"), secret: signing.NewSecret(),
		orders: map[string]call{}, closed: map[string]bool{}, refused: map[string]string{},
	}
	mux := http.NewServeMux()
	mux.Handle("POST /api/{call}", p.Faulty(http.HandlerFunc(p.serve)))
	mux.HandleFunc("/cashier/{order}", p.page)
	p.Server = httptest.NewServer(mux)
	return p
}

// Table writes the secret in a cloud file's folder, and returns that file's [checkout] table.
func (p *Platform) Table(dir string) (string, error) {
	return fmt.Sprintf("[checkout]\ndriver = 'platform'\nurl = '%s/api'\nsecret_file = 'platform.secret'\n", p.URL),
		os.WriteFile(filepath.Join(dir, "platform.secret"), []byte(p.secret+"\n"), 0o600)
}

func (p *Platform) serve(w http.ResponseWriter, r *http.Request) {
	var c call
	body, err := io.ReadAll(r.Body)
	if err != nil || p.secret.Verify(body, r.Header) != nil || json.Unmarshal(body, &c) != nil || c.Call != r.PathValue("call") {
		http.Error(w, "the call is not signed", http.StatusUnauthorized)
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	switch c.Call {
	case "open":
		p.open(w, c)
	case "close":
		p.closed[c.Order] = true
		fallthrough
	case "status":
		till.Answer(w, http.StatusOK, p.status(c.Order))
	case "refund":
		till.Answer(w, http.StatusOK, p.refund(c))
	case "statement":
		till.Answer(w, http.StatusOK, p.statement(c))
	default:
		http.NotFound(w, r)
	}
}

func (p *Platform) open(w http.ResponseWriter, c call) {
	if c.Amount < leastAmount {
		http.Error(w, "the amount is too small", http.StatusUnprocessableEntity)
		return
	}
	if _, known := p.orders[c.Order]; !known {
		p.orders[c.Order] = c
	}
	till.Answer(w, http.StatusOK, till.Object{"url": p.URL + "/cashier/" + c.Order})
}

func (p *Platform) payable(order string) bool {
	return !p.closed[order] && p.Now().Before(p.orders[order].ExpiresAt)
}

func (p *Platform) page(w http.ResponseWriter, r *http.Request) {
	p.mu.Lock()
	defer p.mu.Unlock()
	o := p.orders[r.PathValue("order")]
	till.Page{Title: o.Title, ReturnURL: o.ReturnURL, CancelURL: o.CancelURL, Open: p.payable(o.Order)}.Serve(w, r, func() {
		p.closed[o.Order] = true
		p.Take(o.Order, o.Amount, o.Currency)
	})
}

func notice(paid till.Payment) till.Object {
	return till.Object{"id": paid.ID, "order": paid.Order, "amount": paid.Amount, "currency": paid.Currency, "paid_at": paid.At}
}

func (p *Platform) status(order string) till.Object {
	state, payments := "closed", []till.Object{}
	if p.payable(order) {
		state = "open"
	}
	for _, paid := range p.Payments() {
		if paid.Order == order {
			payments = append(payments, notice(paid))
		}
	}
	return till.Object{"state": state, "payments": payments}
}

// Notices returns those of the payments since the last call. Those that the caller does not pass on are lost.
func (p *Platform) Notices() (notices [][]byte) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, paid := range p.Payments()[p.told:] {
		encoded, _ := json.Marshal(notice(paid)) // Its time is the only thing that could fail, and that is near the present.
		notices, p.told = append(notices, encoded), p.told+1
	}
	return notices
}

func (p *Platform) refund(c call) till.Object {
	refunds := p.Refunds()
	if i := slices.IndexFunc(refunds, func(r till.Refund) bool { return r.Theirs == c.Refund }); i >= 0 {
		return till.Object{"id": refunds[i].ID, "state": refunds[i].State}
	}
	if p.refused[c.Refund] == "" {
		made, err := p.GiveBack(c.Refund, c.Payment, c.Amount)
		if err == nil {
			return till.Object{"id": made.ID, "state": made.State}
		}
		p.refused[c.Refund] = err.Error()
	}
	return till.Object{"state": till.Failed, "failure": p.refused[c.Refund]}
}

func (p *Platform) statement(c call) till.Object {
	var lines []till.Object
	add := func(kind, id string, of till.Payment, amount int64, at time.Time) {
		if of.Order == "" || at.Before(c.From) || !at.Before(c.Until) {
			return
		}
		line := till.Object{"type": kind, "id": id, "order": of.Order, "amount": amount, "currency": of.Currency, "at": at}
		if lines = append(lines, line); kind == "refund" {
			line["payment"] = of.ID
		}
	}
	for _, paid := range p.Payments() {
		add("payment", paid.ID, paid, paid.Amount, paid.At)
	}
	for _, r := range p.Refunds() {
		if r.State != till.Failed {
			add("refund", r.ID, r.Payment, r.Amount, r.At)
		}
	}
	first, _ := strconv.Atoi(c.After) // The first page has none.
	if end := first + linesPerPage; end < len(lines) {
		return till.Object{"lines": lines[first:end], "next": strconv.Itoa(end)}
	}
	return till.Object{"lines": lines[min(first, len(lines)):]}
}
