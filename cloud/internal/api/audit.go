package api

import (
	"context"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"
	"github.com/google/uuid"

	"github.com/boomgate/boomgate/cloud/internal/access"
	"github.com/boomgate/boomgate/cloud/internal/ledger"
	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/internal/ids"
	"github.com/boomgate/boomgate/internal/web"
)

// visit is one request, and what the audit trail will say of it.
type visit struct {
	who     ledger.Credential
	address netip.Addr
	https   bool
	entry   ledger.AuditEntry
	// notes are a handler's words for the entry.
	notes []string
}

type visitKey struct{}

func newVisit(ctx huma.Context, who ledger.Credential) *visit {
	request, _ := humago.Unwrap(ctx)
	ctx.SetHeader("Cache-Control", "no-store")
	ctx.SetHeader("X-Content-Type-Options", "nosniff")
	v := &visit{who: who, address: web.Client(request), https: web.HTTPS(request)}
	v.entry = ledger.AuditEntry{Key: ids.New().String(), Actor: who.Name, Address: v.address.String(), Action: ctx.Operation().OperationID}
	if lot := ctx.Param("lot"); config.CheckID(lot) == nil {
		v.entry.Lot = lot
	}
	return v
}

func (v *visit) into(ctx context.Context) context.Context {
	return access.With(context.WithValue(ctx, visitKey{}, v), v.who.Actor)
}

func visitOf(ctx context.Context) *visit { return ctx.Value(visitKey{}).(*visit) }

// noteInTrail adds to what the audit trail says of a request. The words must hold no secret and no plate.
func noteInTrail(ctx context.Context, words string) {
	v := visitOf(ctx)
	v.notes = append(v.notes, words)
}

const routineKey = "routine"

// routine marks a route that runs for every car, or changes nothing. The trail has only the guard's refusals of it.
func routine(op huma.Operation) huma.Operation {
	op.Metadata = map[string]any{routineKey: true}
	return op
}

func audited(op *huma.Operation) bool {
	return op.Metadata[routineKey] == nil && (op.Method != http.MethodGet || strings.HasSuffix(op.Path, "/export"))
}

// audit stores the entry first, so that not even a crash leaves a change or an export with none.
func (a *API) audit(ctx huma.Context, v *visit, next func(huma.Context)) {
	if !audited(ctx.Operation()) {
		if next(ctx); ctx.Status() == http.StatusForbidden {
			a.endEntry(ctx, v)
		}
		return
	}
	v.entry.Outcome, v.entry.Subject = ledger.AuditBegun, subject(ctx, false)
	if err := a.Ledger.Audit(ctx.Context(), v.entry); err != nil {
		a.refuse(ctx, err)
		return
	}
	next(ctx)
	a.endEntry(ctx, v)
}

func (a *API) endEntry(ctx huma.Context, v *visit) {
	e := v.entry
	switch e.Status = ctx.Status(); {
	case e.Status >= http.StatusInternalServerError:
		e.Outcome = ledger.AuditFailed
	case e.Status >= http.StatusBadRequest:
		e.Outcome = ledger.AuditRefused
	default:
		e.Outcome = ledger.AuditDone
	}
	e.Subject = strings.TrimPrefix(strings.Join(append([]string{subject(ctx, e.Outcome == ledger.AuditDone)}, v.notes...), ", "), ", ")
	// Hanging up must not keep anyone out of the trail.
	ending, cancel := context.WithTimeout(context.WithoutCancel(ctx.Context()), 10*time.Second)
	defer cancel()
	if err := a.Ledger.Audit(ending, e); err != nil {
		a.Log.Error("cannot write to the audit trail", "actor", e.Actor, "action", e.Action, "lot", e.Lot, "status", e.Status, "error", err)
	}
}

// plainParameters never hold a plate or a secret in a request that succeeds.
var plainParameters = []string{"gate", "lane", "offer", "zone", "name", "id", "n", "day", "version"}

// subject names what the path does, as far as that is known to be safe to keep.
func subject(ctx huma.Context, succeeded bool) string {
	var parts []string
	for segment := range strings.SplitSeq(ctx.Operation().Path, "/") {
		name, isParameter := strings.CutPrefix(strings.TrimSuffix(segment, "}"), "{")
		if value := ctx.Param(name); isParameter && (uuid.Validate(value) == nil || succeeded && slices.Contains(plainParameters, name)) {
			parts = append(parts, name+" "+value)
		}
	}
	return strings.Join(parts, ", ")
}

type auditList struct {
	Entries []ledger.AuditEntry `json:"entries" nullable:"false"`
	More    bool                `json:"more"`
}

func (a *API) listAudit(ctx context.Context, in *AcrossLots) (*body[auditList], error) {
	items, more, err := pageAcross(ctx, in, func(p ledger.Page) ([]ledger.AuditEntry, error) { return a.Ledger.Trail(ctx, p) })
	return answer(auditList{items, more}, err)
}
