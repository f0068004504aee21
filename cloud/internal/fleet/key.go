package fleet

import (
	"context"

	"github.com/boomgate/boomgate/internal/handover"
	"github.com/boomgate/boomgate/sync/wire"
)

// sendKey gives the gate its key for pay codes, in a form that nobody else who reads the topic can use.
func (s *session) sendKey(ctx context.Context, ask wire.AskKey) error {
	key, err := s.Ledger.PayCodeKey(ctx, s.gate)
	if err != nil {
		return err
	}
	sealed, err := handover.Seal(ask.PublicKey, wire.KeyPurpose(s.gate.ID), key[:])
	if err != nil {
		return err
	}
	return s.send(wire.Message{Key: &wire.Key{Sealed: sealed}})
}
