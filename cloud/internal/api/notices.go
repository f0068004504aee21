package api

import (
	"context"
	"net/http"
	"reflect"

	"github.com/danielgtaylor/huma/v2"

	"github.com/boomgate/boomgate/cloud/internal/ledger"
	"github.com/boomgate/boomgate/cloud/internal/orders"
	"github.com/boomgate/boomgate/internal/signing"
)

func (a *API) noticeRoutes() {
	signed[orders.Notice](a, operation("post-notice", "POST /notices", "Say that an order was paid; 2xx once stored, also as an exception"), a.postNotice)
}

// Signed is a request that proves its sender as Standard Webhooks describes.
type Signed struct {
	ID        string `header:"webhook-id"`
	Timestamp string `header:"webhook-timestamp"`
	Signature string `header:"webhook-signature"`
	RawBody   []byte `contentType:"application/json"`
}

// signed adds a route whose body is verified as bytes, and only then read as a Body.
func signed[Body, In, Out any](a *API, op huma.Operation, handle func(context.Context, *In) (*Out, error)) {
	op.MaxBodyBytes, op.SkipValidateBody = orders.MaxNoticeSize+1, true
	public(a, op, handle)
	spec := a.routes.OpenAPI()
	spec.Paths[op.Path].Post.RequestBody.Content["application/json"].Schema = spec.Components.Schemas.Schema(reflect.TypeFor[Body](), true, "")
}

func (s *Signed) verify(secret signing.Secret) error {
	headers := http.Header{"Webhook-Id": {s.ID}, "Webhook-Timestamp": {s.Timestamp}, "Webhook-Signature": {s.Signature}}
	if err := secret.Verify(s.RawBody, headers); err != nil {
		return huma.Error401Unauthorized("the signature is refused: " + err.Error())
	}
	return nil
}

func (a *API) postNotice(ctx context.Context, in *Signed) (*body[ledger.Receipt], error) {
	if err := in.verify(a.NoticeSecret); err != nil {
		return nil, err
	}
	return answer(a.Intake.Take(ctx, in.RawBody))
}
