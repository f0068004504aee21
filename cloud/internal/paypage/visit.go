package paypage

import (
	"github.com/google/uuid"

	"github.com/boomgate/boomgate/cloud/internal/feewords"
	"github.com/boomgate/boomgate/cloud/internal/ledger"
	"github.com/boomgate/boomgate/cloud/internal/phone"
)

// maxForm is far more than the one field that any form here posts.
const maxForm = 4 << 10

const (
	plateCookie phone.Cookie = "boomgate_plate"
	orderCookie phone.Cookie = "boomgate_order"
)

type visit struct {
	*phone.Visit
	*pages
	// typed is the seal of the last plate that this phone typed.
	typed string
}

func (v *visit) fees() feewords.Reader { return feewords.Reader(v.Language()) }

func (v *visit) stayPath(id uuid.UUID) string { return v.Path("stay", id.String()) }

// posted returns a form's field, which is empty if the form cannot be read.
func (v *visit) posted(field string) string { return v.Form(maxForm).Get(field) }

// stay finds one of this lot's stays, or the one that it has turned out to be part of.
func (v *visit) stay(text string) (ledger.Stay, error) {
	id, err := uuid.Parse(text)
	if err != nil {
		return ledger.Stay{}, ledger.ErrNotFound
	}
	s, err := v.Ledger.Stay(v.Ctx, id)
	if err == nil && s.JoinedTo != uuid.Nil {
		s, err = v.Ledger.Stay(v.Ctx, s.JoinedTo)
	}
	if err == nil && s.Lot != v.Lot.ID {
		return ledger.Stay{}, ledger.ErrNotFound
	}
	return s, err
}
