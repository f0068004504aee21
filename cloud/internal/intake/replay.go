package intake

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/boomgate/boomgate/cloud/internal/ledger"
	"github.com/boomgate/boomgate/config"
)

// ErrStillUnusable marks a replay that changed nothing.
var ErrStillUnusable = errors.New("the record cannot be replayed")

// Replay reads a set-aside notice again, by today's settings. A corrected
// notice, in the standard form, takes the record's place unless it is empty.
func (in *Intake) Replay(ctx context.Context, key string, corrected []byte) (ledger.Receipt, error) {
	aside, err := in.ledger.Aside(ctx, key)
	if err != nil {
		return ledger.Receipt{}, err
	}
	if aside.Kind != ledger.AsideNotice {
		return ledger.Receipt{}, fmt.Errorf("%w: it is a %s, not a notice", ErrStillUnusable, aside.Kind)
	}
	record, format := aside.Record, config.StandardNotice()
	if len(corrected) > 0 {
		record = corrected
	} else if strings.HasPrefix(aside.Source, kafkaSource) {
		format = in.kafkaFormat
	}
	notice, fault := Decode(record, format)
	if fault != nil {
		return ledger.Receipt{}, fmt.Errorf("%w: %w", ErrStillUnusable, fault)
	}
	receipt, err := in.ledger.Replay(ctx, key, notice)
	if err == nil {
		in.note(notice, receipt)
	}
	return receipt, err
}
