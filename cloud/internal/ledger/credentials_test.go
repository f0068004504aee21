package ledger_test

import (
	"bytes"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/boomgate/boomgate/cloud/internal/access"
	"github.com/boomgate/boomgate/cloud/internal/ledger"
)

func TestSessionsAndTokensAreDigestsThatOutlastARestartButNotTheirTime(t *testing.T) {
	b, ctx := newBooks(t), t.Context()
	mei := ledger.Account{Actor: access.Actor{Name: "mei", Role: access.Admin, Scope: access.Root.Scope}, Password: []byte("hash")}
	must(t, b.PutAccount(ctx, access.Root, mei))
	oldest := got(b.BeginSession(ctx, mei))(t)
	var session ledger.Issued
	for range 20 {
		session = got(b.BeginSession(ctx, mei))(t)
	}
	token := got(b.MakeToken(ctx, "mei", mei.Actor, 24*time.Hour))(t)
	b.reopen()
	inForce := func() (each []bool) {
		for _, c := range []ledger.Issued{oldest, session, token} {
			each = append(each, got(b.Credential(ctx, c.Kind, c.Secret))(t) != nil)
		}
		return each
	}
	for _, wanted := range [][]bool{{false, true, true}, {false, false, true}, {false, false, false}} {
		want(t, "in force", inForce(), wanted)
		b.pass(12 * time.Hour)
	}
	var digest, actor []byte
	must(t, b.DB().QueryRow(`SELECT digest, actor FROM credentials WHERE id = $1`, token.ID).Scan(&digest, &actor))
	want(t, "whether the secret is stored", bytes.Contains(append(digest, actor...), []byte(token.Secret)), false)

	must(t, b.ChangePassword(ctx, mei, []byte("another"), ""))
	wantError(t, errorOf(b.BeginSession(ctx, mei)), ledger.ErrConflict)
}

func TestAFloodOfRefusalsNeitherFillsTheTrailNorPushesOthersOut(t *testing.T) {
	b, ctx := newBooks(t), t.Context()
	must(t, b.Audit(ctx, ledger.AuditEntry{Actor: "mei", Action: "sign-in", Outcome: ledger.AuditRefused}))
	must(t, b.Audit(ctx, ledger.AuditEntry{Action: "sign-in", Subject: "\x00\xff" + strings.Repeat("x", 5000)}))
	var flood sync.WaitGroup
	for range 1100 {
		flood.Go(func() {
			if err := b.Audit(ctx, ledger.AuditEntry{Action: "sign-in", Outcome: ledger.AuditRefused}); err != nil {
				t.Error(err)
			}
		})
	}
	flood.Wait()
	all := got(b.Trail(ctx, ledger.Page{Limit: 2000}))(t)
	want(t, "entries", len(all), 1002)
	want(t, "the oldest", []string{string(all[1000].Outcome), all[1001].Actor}, []string{"done", "mei"})
}
