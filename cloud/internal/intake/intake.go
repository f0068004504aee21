package intake

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/boomgate/boomgate/cloud/internal/ledger"
	"github.com/boomgate/boomgate/cloud/internal/orders"
	"github.com/boomgate/boomgate/config"
)

// ErrUnusable marks a record that is no notice. It has been set aside.
var ErrUnusable = errors.New("the notice cannot be used, and was set aside")

// Intake is safe for concurrent use.
type Intake struct {
	ledger  *ledger.Ledger
	log     *slog.Logger
	notices *prometheus.CounterVec
	// kafkaFormat is for replaying records that came by Kafka.
	kafkaFormat config.NoticeFormat
}

func New(l *ledger.Ledger, log *slog.Logger, registry prometheus.Registerer) *Intake {
	return &Intake{ledger: l, log: log, kafkaFormat: config.StandardNotice(), notices: promauto.With(registry).NewCounterVec(prometheus.CounterOpts{
		Name: "boomgate_notices_total", Help: "Notices taken in, by what came of them.",
	}, []string{"outcome"})}
}

// Take stores a notice that came over HTTP and whose signature is good.
func (in *Intake) Take(ctx context.Context, body []byte) (ledger.Receipt, error) {
	notice, fault := Decode(body, config.StandardNotice())
	if fault != nil {
		aside := ledger.Aside{Kind: ledger.AsideNotice, Source: "http", Reason: fault.Error(), Record: body}
		if err := in.ledger.SetAside(ctx, aside); err != nil {
			return ledger.Receipt{}, err
		}
		in.noteAside(aside)
		return ledger.Receipt{}, fmt.Errorf("%w: %w", ErrUnusable, fault)
	}
	return in.Settle(ctx, notice)
}

// Settle stores a notice whose source is trusted.
func (in *Intake) Settle(ctx context.Context, notice orders.Notice) (ledger.Receipt, error) {
	receipt, err := in.ledger.Settle(ctx, notice)
	if err == nil {
		in.note(notice, receipt)
	}
	return receipt, err
}

func (in *Intake) note(notice orders.Notice, receipt ledger.Receipt) {
	outcome := cmp.Or(string(receipt.Exception), "paid")
	if receipt.Repeat {
		outcome = "repeat"
	} else if receipt.Exception != "" {
		in.log.Warn("a notice is kept as an exception", "notice", notice.ID, "order", notice.Order, "exception", receipt.Exception)
	}
	in.notices.WithLabelValues(outcome).Inc()
}

func (in *Intake) noteAside(aside ledger.Aside) {
	in.log.Warn("a notice is set aside", "source", aside.Source, "reason", aside.Reason)
	in.notices.WithLabelValues("set_aside").Inc()
}
