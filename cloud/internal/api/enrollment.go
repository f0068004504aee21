package api

import (
	"context"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/boomgate/boomgate/cloud/internal/access"
	"github.com/boomgate/boomgate/cloud/internal/enroll"
	"github.com/boomgate/boomgate/cloud/internal/ledger"
)

var errNotEnrolling = huma.Error409Conflict("this cloud issues no certificates; add an [enrollment] table to its file")

func (a *API) enrollmentRoutes() {
	const gate = "/lots/{lot}/gates/{gate}"
	allow(a, access.Manager, operation("invite-gate", "POST "+gate+"/enrollment", "Make a gate's one-time token, in place of its last"), a.inviteGate)
	allow(a, access.Viewer, operation("list-certificates", "GET "+gate+"/certificates", "List a gate's certificates, the newest first"), a.listCertificates)
	allow(a, access.Manager, operation("revoke-certificates", "DELETE "+gate+"/certificates", "Revoke a gate's certificates and its token"), a.revokeCertificates)
	a.mqttRoutes()
}

func (in atGate) gate() ledger.Gate { return ledger.Gate{ID: in.Gate, Lot: in.Lot} }

type invitationTerms struct {
	InLot
	Gate  string `path:"gate" pattern:"^[a-z0-9_-]{1,64}$" patternDescription:"1 to 64 of a-z, 0-9, - and _"`
	Hours int    `query:"hours" minimum:"1" maximum:"720" default:"24" doc:"How long the token is good for"`
}

func (a *API) inviteGate(ctx context.Context, in *invitationTerms) (*body[enroll.Invitation], error) {
	if a.Office == nil {
		return nil, errNotEnrolling
	}
	return answer(a.Office.Invite(ctx, ledger.Gate{ID: in.Gate, Lot: in.Lot}, time.Duration(in.Hours)*time.Hour))
}

type certificateList struct {
	Certificates []ledger.Certificate `json:"certificates" nullable:"false"`
}

func (a *API) listCertificates(ctx context.Context, in *atGate) (*body[certificateList], error) {
	certificates, err := a.Ledger.Certificates(ctx, in.gate())
	return answer(certificateList{certificates}, err)
}

func (a *API) revokeCertificates(ctx context.Context, in *atGate) (*struct{}, error) {
	return nil, a.enforced(ctx, a.Ledger.Revoke(ctx, in.gate()))
}

// enforced holds back the answer to a change of rights until the embedded broker has acted on it.
func (a *API) enforced(ctx context.Context, outcome error) error {
	if outcome != nil || a.Office == nil {
		return outcome
	}
	return a.Office.Review(ctx)
}
