package enroll_test

import (
	"context"
	"crypto/ecdsa"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/boomgate/boomgate/cloud/internal/access"
	"github.com/boomgate/boomgate/cloud/internal/broker"
	"github.com/boomgate/boomgate/cloud/internal/enroll"
	"github.com/boomgate/boomgate/cloud/internal/ledger"
	"github.com/boomgate/boomgate/internal/enrollment"
	"github.com/boomgate/boomgate/internal/parking/policy"
	"github.com/boomgate/boomgate/internal/pki"
	"github.com/boomgate/boomgate/internal/sim/rig"
)

const day, year = 24 * time.Hour, 365 * 24 * time.Hour

var north = ledger.Gate{ID: "north", Lot: "central"}

// office has a ledger and an embedded broker, on a clock that moves only when a test moves it. Its gates have the computer's.
type office struct {
	*enroll.Office
	t   *testing.T
	now atomic.Pointer[time.Time]
}

func newOffice(t *testing.T, now time.Time) *office {
	o, log := &office{t: t}, slog.New(slog.DiscardHandler)
	o.now.Store(&now)
	clock := func() time.Time { return *o.now.Load() }
	books := got(ledger.Open(t.Context(), ledger.Options{Dir: t.TempDir(), Now: clock}))(t)
	t.Cleanup(func() { must(t, books.Close()) })
	got(books.Publish(t.Context(), ledger.Edit{File: got(policy.ParseAny("lot.toml", rig.Lot{}.Text()))(t)}))(t)
	must(t, books.Register(t.Context(), north))
	authority := got(books.Authority(t.Context()))(t)
	embedded := got(broker.Start(rig.AnyPort, t.TempDir(), &broker.Security{Authority: authority, Now: clock}, log))(t)
	t.Cleanup(embedded.Stop)
	listener := got(net.Listen("tcp", rig.AnyPort))(t)
	o.Office = got(enroll.Open(t.Context(), enroll.Options{
		Ledger: books, Authority: authority, Cloud: listener.Addr().String(), Broker: "tls://" + embedded.Address,
		ValidFor: 90 * day, Enforce: embedded.Enforce, Now: clock, Log: log,
	}))(t)
	var running sync.WaitGroup
	t.Cleanup(running.Wait)
	running.Go(func() { o.Run(t.Context()) })
	running.Go(func() {
		if err := o.Serve(t.Context(), listener); err != nil {
			t.Error(err)
		}
	})
	return o
}

func (o *office) pass(d time.Duration) { o.now.Store(new(o.Now().Add(d))) }

func (o *office) token() enrollment.Token {
	return got(enrollment.ParseToken(got(o.Invite(o.t.Context(), north, day))(o.t).Token))(o.t)
}

func (o *office) credential(papers enrollment.Papers, key *ecdsa.PrivateKey) pki.Credential {
	credential, holder, err := papers.With(key)
	if err != nil || holder != (pki.Identity{Role: pki.Gate, Lot: "central", Name: "north"}) {
		o.t.Fatalf("the certificate is for the %s: %v", holder, err)
	}
	return credential
}

func (o *office) enroll() pki.Credential {
	key := got(pki.NewKey())(o.t)
	return o.credential(got(enrollment.Enroll(o.t.Context(), o.token(), key))(o.t), key)
}

func (o *office) renew(held pki.Credential) pki.Credential {
	o.t.Helper()
	return o.credential(got(enrollment.Renew(o.t.Context(), o.Cloud, held))(o.t), held.Key)
}

func (o *office) connect(held pki.Credential) (*client, error) {
	return party{broker: o.Broker, id: held.Certificate.Subject.CommonName, tls: held.TowardsBroker(&tls.Config{}, held.Certificate.NotBefore)}.connect(o.t)
}

func (o *office) wantShutOut(held pki.Credential) {
	o.t.Helper()
	wantError(o.t, errorOf(o.connect(held)), "not Authorized")
	if _, err := enrollment.Renew(o.t.Context(), o.Cloud, held); !errors.Is(err, enrollment.ErrRefused) {
		o.t.Fatalf("renewal gave %v", err)
	}
}

func TestATokenServesOneKeyOfOneCloudForAWhile(t *testing.T) {
	t.Parallel()
	o, ctx := newOffice(t, time.Now()), t.Context()
	key, other := got(pki.NewKey())(t), got(pki.NewKey())(t)

	replaced, late := o.token(), o.token()
	wantError(t, errorOf(enrollment.Enroll(ctx, replaced, key)), "unknown, or was replaced")
	o.pass(day)
	wantError(t, errorOf(enrollment.Enroll(ctx, late, key)), "expired at")

	token := o.token()
	misled := token
	misled.Authority = pki.KeyOf(got(pki.ParseAuthority(got(pki.NewAuthority("another"))(t)))(t).Certificate)
	wantError(t, errorOf(enrollment.Enroll(ctx, misled, other)), "from another authority")

	first := got(enrollment.Enroll(ctx, token, key))(t)
	wantError(t, errorOf(enrollment.Enroll(ctx, token, other)), "has been used")
	o.pass(2 * day)
	if again := got(enrollment.Enroll(ctx, token, key))(t); again != first {
		t.Error("asking again after a lost answer gave other papers")
	}

	var trail []string
	for _, e := range got(o.Ledger.Trail(ctx, ledger.Page{Limit: 10}))(t) {
		if e.Action == "enroll-gate" {
			trail = append(trail, fmt.Sprint(e.Actor, " ", e.Lot, " ", e.Outcome))
		}
	}
	wantSet(t, "the audit trail", trail, "gate north central refused", "gate north central done", "gate north central refused", "gate north central done")
	wantError(t, errorOf(o.Invite(ctx, ledger.Gate{ID: "west", Lot: "central"}, day)), "no gate")
}

// To a cloud in 1971 the gate's clock is decades ahead, and to one in 2090 it is as far behind as 1970 is today.
func TestRenewalAndTheWayBackNeedNoClockAtTheGate(t *testing.T) {
	t.Parallel()
	for _, y := range []int{1971, 2090} {
		o := newOffice(t, time.Date(y, 1, 1, 0, 0, 0, 0, time.UTC))
		first := o.enroll()
		got(o.connect(first))(t).Disconnect(0)

		o.pass(44 * day)
		if !o.renew(first).Certificate.Equal(first.Certificate) {
			t.Error("a certificate was renewed before half of its life")
		}
		o.pass(2 * day)
		second := o.renew(first)
		if ends := second.Certificate.NotAfter; !ends.Equal(o.Now().Add(90*day)) || !o.renew(first).Certificate.Equal(second.Certificate) {
			t.Errorf("the second certificate ends at %v, or was issued twice", ends)
		}

		// The broker's certificate and the office's have expired many times over too.
		o.pass(3 * year)
		if _, err := o.connect(second); err == nil {
			t.Error("an expired certificate got in")
		}
		got(o.connect(o.renew(second)))(t)
	}
}

func TestACertificateFromTheCloudsOwnWrongClockIsReplaced(t *testing.T) {
	t.Parallel()
	o := newOffice(t, time.Now().Add(10*year))
	early := o.enroll()
	o.pass(-10 * year)
	got(o.connect(o.renew(early)))(t)
}

func TestAGateThatIsShutOutIsCutAndCannotRenew(t *testing.T) {
	t.Parallel()
	o, ctx := newOffice(t, time.Now()), t.Context()
	for _, shutOut := range []func(context.Context, ledger.Gate) error{
		o.Ledger.Revoke,
		func(context.Context, ledger.Gate) error { o.enroll(); return nil },
		func(ctx context.Context, gate ledger.Gate) error {
			return errors.Join(o.Ledger.Unregister(ctx, gate), o.Ledger.Register(ctx, gate))
		},
	} {
		held := o.enroll()
		live := got(o.connect(held))(t)
		must(t, shutOut(ctx, north))
		live.awaitLoss()
		o.wantShutOut(held)
		wantError(t, errorOf(enrollment.Enroll(ctx, o.token(), held.Key)), "has been revoked")
	}

	unspent := o.token()
	must(t, o.Ledger.Revoke(ctx, north))
	wantError(t, errorOf(enrollment.Enroll(ctx, unspent, got(pki.NewKey())(t))), "revoked")
}

func TestAUsersCertificateEndsAndIsNoGates(t *testing.T) {
	t.Parallel()
	o, ctx, all := newOffice(t, time.Now()), t.Context(), access.Scope{AllLots: true}
	got(o.Ledger.PutMQTTUser(ctx, all, "north", []string{"central"}))(t)
	key := got(pki.NewKey())(t)
	papers := got(o.CertifyUser(ctx, all, "north", got(pki.ParseRequest(got(pki.NewRequest(key))(t)))(t)))(t)
	held := pki.Credential{Authority: o.Authority.Certificate, Certificate: got(pki.ParseCertificate(papers.Certificate))(t), Key: key}
	live := got(o.connect(held))(t)
	wantError(t, errorOf(enrollment.Renew(ctx, o.Cloud, held)), "only a gate")
	o.pass(year)
	must(t, o.Review(ctx))
	live.awaitLoss()
}
