package enroll_test

import (
	"testing"
	"time"

	"github.com/boomgate/boomgate/internal/enrollment"
	"github.com/boomgate/boomgate/internal/pki"
)

func TestPapersNameTheLotsRevokedKeysEvenAfterExpiry(t *testing.T) {
	t.Parallel()
	o := newOffice(t, time.Now())
	stolen, held := o.enroll(), o.enroll()
	o.pass(year)
	papers := got(enrollment.Renew(t.Context(), o.Cloud, held))(t)
	if notice := pki.Revocation(papers.Revoked); notice.Key() != pki.KeyOf(stolen.Certificate) || !notice.SignedBy(held.Authority) {
		t.Fatalf("the papers revoke %q", papers.Revoked)
	}
	if again := got(enrollment.Renew(t.Context(), o.Cloud, held))(t); again != papers {
		t.Error("the papers changed with no news, so a gate would rewrite them each time")
	}
	if others := got(o.Ledger.RevokedKeys(t.Context(), "annex", 10))(t); len(others) > 0 {
		t.Errorf("another lot is told of %v", others)
	}
}
