package checkout

import (
	"context"

	"github.com/boomgate/boomgate/cloud/internal/ledger"
	"github.com/boomgate/boomgate/cloud/internal/orders"
)

// Refunder names the checkout to the ledger. Run sends any refund that is stored under that name.
func (s *Service) Refunder() ledger.Refunder {
	return ledger.Refunder{Driver: s.driver, Source: s.System.Source()}
}

// Refund stores a refund and then sends it. If the payment system does not answer, it stays pending and Run sends it again.
func (s *Service) Refund(ctx context.Context, request orders.RefundRequest) (orders.Refund, error) {
	r, err := s.Ledger.RequestRefund(ctx, request, s.Refunder())
	if err != nil || r.State != orders.Pending {
		return r, err
	}
	sent, err := s.sendRefund(ctx, r.ID)
	if err != nil {
		s.Log.Warn("a refund is stored, and will be sent again", "refund", r.ID, "error", err)
		return r, nil
	}
	return sent, nil
}

// Resolve ends a pending refund on a person's word, once no call about it is in flight.
func (s *Service) Resolve(ctx context.Context, id string, outcome orders.Outcome) (orders.Refund, error) {
	turn, err := s.Ledger.Cluster.Take(ctx, turnOf(id))
	if err != nil {
		return orders.Refund{}, err
	}
	defer turn.Release()
	return s.Ledger.ResolveRefund(turn.Ctx, id, outcome)
}

func (s *Service) sendRefund(ctx context.Context, id string) (orders.Refund, error) {
	turn, err := s.Ledger.Cluster.Take(ctx, turnOf(id))
	if err != nil {
		return orders.Refund{}, err
	}
	defer turn.Release()
	if err := s.followRefund(turn.Ctx, id); err != nil {
		return orders.Refund{}, err
	}
	return s.Ledger.Refund(ctx, id)
}

// followRefund makes a refund or asks how it stands. The caller has taken its turn.
func (s *Service) followRefund(ctx context.Context, id string) error {
	r, err := s.Ledger.Refund(ctx, id)
	// A failed refund has freed its amount for another, so it must never be sent again.
	if err != nil || r.Driver != s.driver || r.State == orders.Failed || r.State == orders.Returned {
		return err
	}
	outcome, err := call(ctx, s, func(ctx context.Context) (orders.Outcome, error) { return s.System.Refund(ctx, r) })
	if err != nil || r.State.After(outcome.State) == r.State && outcome.TheirID == r.TheirID {
		return err
	}
	if r, err = s.Ledger.RecordOutcome(ctx, id, outcome); err == nil && r.Failure != "" {
		s.Log.Warn("a refund has failed", "refund", id, "payment", r.Payment, "failure", r.Failure)
	}
	return err
}
