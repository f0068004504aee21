package provider

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/boomgate/boomgate/internal/parking/money"
	"github.com/boomgate/boomgate/internal/sim/rig"
	"github.com/boomgate/boomgate/internal/web"
)

const maxRequest = 64 << 10

// request holds the fields of all the cloud's calls.
type request struct {
	ID            string       `json:"id"`
	ProviderStay  string       `json:"provider_stay"`
	Order         string       `json:"order"`
	ProviderOrder string       `json:"provider_order"`
	Amount        money.Amount `json:"amount"`
}

type reply struct {
	status int
	body   string
}

var (
	done   = reply{http.StatusOK, "{}"}
	broken = reply{http.StatusInternalServerError, "a simulated fault"}
)

// Handler serves the contract, and under /sim/ the provider's own controls.
func (p *Provider) Handler() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("POST /quote", p.signed(p.quote))
	mux.Handle("POST /confirm", p.signed(p.confirm))
	mux.Handle("POST /orders", p.signed(p.order))
	mux.Handle("POST /notices", p.signed(p.notice))
	mux.Handle("/sim/", web.LocalOnly(web.Routes(p.controls())))
	return mux
}

func (p *Provider) controls() *http.ServeMux {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /sim/stats", func(w http.ResponseWriter, _ *http.Request) { web.JSON(w, p.Stats()) })
	mux.HandleFunc("PUT /sim/behaviour", func(w http.ResponseWriter, r *http.Request) {
		if b, ok := web.ReadJSON[Behaviour](w, r); ok {
			if err := p.Behave(b); err != nil {
				web.Problem(w, http.StatusUnprocessableEntity, err.Error())
			}
		}
	})
	mux.HandleFunc("POST /sim/cars/{plate}/{event}", func(w http.ResponseWriter, r *http.Request) {
		stay, err := p.Report(r.Context(), Event(r.PathValue("event")), r.PathValue("plate"))
		if err != nil {
			web.Problem(w, http.StatusBadGateway, err.Error())
			return
		}
		web.JSON(w, map[string]string{"stay": stay.String()})
	})
	return mux
}

func (p *Provider) signed(handle func(context.Context, request) reply) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var call request
		body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxRequest))
		answer := reply{http.StatusUnauthorized, "the signature is refused"}
		if err == nil && p.Secret.Verify(body, r.Header) == nil && json.Unmarshal(body, &call) == nil {
			answer = handle(r.Context(), call)
		}
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(answer.status)
		fmt.Fprint(w, answer.body)
	}
}

func (p *Provider) quote(_ context.Context, call request) reply {
	p.mu.Lock()
	defer p.mu.Unlock()
	v := p.visits[call.ProviderStay]
	if v == nil || v.left {
		return reply{http.StatusOK, `{"inside":false}`}
	}
	return reply{http.StatusOK, fmt.Sprintf(`{"inside":true,"amount":%d,"currency":%q}`, max(v.fee-v.paid, 0), Currency)}
}

func (p *Provider) confirm(_ context.Context, call request) reply {
	p.mu.Lock()
	defer p.mu.Unlock()
	if v := p.visits[call.ProviderStay]; v == nil || v.left || v.fee-v.paid != call.Amount {
		return reply{http.StatusConflict, "that is not the fee"}
	}
	return done
}

func (p *Provider) order(_ context.Context, call request) reply {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.orders[call.Order] == nil {
		p.stats.Orders++
		p.orders[call.Order] = &order{id: fmt.Sprintf("acme-%d", p.stats.Orders), visit: call.ProviderStay, amount: call.Amount}
	}
	if happens(p.behaviour.LoseReplies) {
		return broken
	}
	return reply{http.StatusOK, fmt.Sprintf(`{"id":%q}`, p.orders[call.Order].id)}
}

func (p *Provider) notice(ctx context.Context, call request) reply {
	p.mu.Lock()
	behaviour, slots := p.behaviour, p.slots
	p.stats.InFlight++
	p.stats.MostInFlight = max(p.stats.MostInFlight, p.stats.InFlight)
	p.mu.Unlock()

	served := serve(ctx, behaviour, slots)

	p.mu.Lock()
	defer p.mu.Unlock()
	p.stats.InFlight--
	switch {
	case !served:
		p.stats.Rejected++
		return reply{http.StatusTooManyRequests, "too busy"}
	case happens(behaviour.Fail):
		return broken
	case happens(behaviour.Refuse):
		return reply{http.StatusConflict, "a simulated refusal"}
	}
	answer := p.pay(call)
	if happens(behaviour.LoseReplies) {
		return broken
	}
	return answer
}

// serve takes the time that a notice takes, and reports whether it was served.
func serve(ctx context.Context, behaviour Behaviour, slots chan struct{}) bool {
	if slots != nil {
		select {
		case slots <- struct{}{}:
		default:
			if behaviour.Reject {
				return false
			}
			slots <- struct{}{}
		}
		defer func() { <-slots }()
	}
	return rig.Pause(ctx, behaviour.latency())
}

func (p *Provider) pay(call request) reply {
	switch o := p.orders[call.Order]; {
	case o == nil || o.id != call.ProviderOrder || o.amount != call.Amount:
		return reply{http.StatusUnprocessableEntity, "there is no such order"}
	case o.paidBy == call.ID:
		p.stats.Repeats++
	case o.paidBy != "":
		p.stats.Doubled++
		return reply{http.StatusConflict, "the order is already paid"}
	default:
		o.paidBy, p.paid = call.ID, append(p.paid, o.visit)
		p.visit(o.visit).paid += o.amount
		p.stats.Paid++
		p.stats.LastPaid = time.Now()
	}
	return done
}
