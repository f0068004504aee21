package ledger_test

import (
	"crypto/x509"
	"testing"
	"time"

	"github.com/boomgate/boomgate/cloud/internal/access"
	"github.com/boomgate/boomgate/cloud/internal/acl"
	"github.com/boomgate/boomgate/cloud/internal/ledger"
	"github.com/boomgate/boomgate/internal/pki"
)

func TestTheLedgerKeepsTheAuthorityAndWhoHasWhichKey(t *testing.T) {
	b, ctx, all := newBooks(t), t.Context(), access.Scope{AllLots: true}
	newKey := func() pki.PublicKey { return got(pki.ParseRequest(got(pki.NewRequest(got(pki.NewKey())(t)))(t)))(t) }
	authority, gateKey, userKey := got(b.Authority(ctx))(t), newKey(), newKey()
	secret, _, err := b.Invite(ctx, north, time.Hour)
	must(t, err)
	_, first, err := b.Enroll(ctx, authority, secret, gateKey, 24*time.Hour)
	must(t, err)
	got(b.PutMQTTUser(ctx, all, "ops", []string{"central", "central"}))(t)
	replaced := got(b.CertifyMQTTUser(ctx, authority, all, "ops", newKey(), time.Hour))(t)
	got(b.CertifyMQTTUser(ctx, authority, all, "ops", userKey, 24*time.Hour))(t)
	wantRevoked := func(certificates ...*x509.Certificate) {
		t.Helper()
		listed, wanted := map[string]bool{}, map[string]bool{}
		for _, entry := range got(b.Revoked(ctx))(t) {
			listed[entry.SerialNumber.String()] = true
		}
		for _, c := range certificates {
			wanted[c.SerialNumber.String()] = true
		}
		want(t, "the revoked", listed, wanted)
	}
	wantRevoked(replaced)

	b.reopen()
	want(t, "the authority", got(b.Authority(ctx))(t).Certificate.Raw, authority.Certificate.Raw)
	gate := acl.Member{Identity: pki.Identity{Role: pki.Gate, Lot: "central", Name: "north"}, Key: gateKey.Fingerprint}
	user := acl.Member{Identity: pki.Identity{Role: pki.User, Name: "ops"}, Key: userKey.Fingerprint, Lots: []string{"central"}}
	want(t, "the members", got(b.Members(ctx))(t), []acl.Member{gate, user})

	must(t, b.DeleteMQTTUser(ctx, all, "ops"))
	got(b.PutMQTTUser(ctx, all, "ops", []string{"central"}))(t)
	b.pass(23 * time.Hour)
	second := got(b.Renew(ctx, authority, north, gateKey, 24*time.Hour))(t)
	must(t, b.Revoke(ctx, north))
	gate.Key, user.Key = "", ""
	want(t, "the members", got(b.Members(ctx))(t), []acl.Member{gate, user})
	wantError(t, errorOf(b.Renew(ctx, authority, north, gateKey, time.Hour)), ledger.ErrConflict)
	want(t, "the oldest", got(b.Certificates(ctx, north))(t)[1].Serial, first.SerialNumber.Text(16))
	b.pass(2 * time.Hour)
	wantRevoked(second)
}
