package ledger

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/boomgate/boomgate/cloud/internal/access"
	"github.com/boomgate/boomgate/internal/ids"
)

// CredentialKind says how a credential is presented. Neither kind passes for the other.
type CredentialKind string

const (
	SessionCredential CredentialKind = "session"
	TokenCredential   CredentialKind = "token"
)

const (
	sessionLife = 12 * time.Hour
	// maxSessions and maxTokens are for one owner. The oldest session gives way to a new one.
	maxSessions, maxTokens = 20, 1000
)

// Credential is a session or a token. Its Actor has the rights in force, which are never more than its owner's.
type Credential struct {
	ID string `json:"id"`
	access.Actor
	Owner     string         `json:"owner" doc:"The account that made it, or admin"`
	CreatedAt time.Time      `json:"created_at"`
	ExpiresAt time.Time      `json:"expires_at"`
	Kind      CredentialKind `json:"-"`

	// granted is what it was given, and would have again if its owner did.
	granted access.Actor
}

const selectCredentials = `SELECT c.id, c.kind, c.owner, c.actor, a.actor, c.created_at, c.expires_at
	FROM credentials c LEFT JOIN accounts a ON a.name = c.owner`

func scanCredential(rows *sql.Rows) (c Credential, err error) {
	var granted, account []byte
	if err := rows.Scan(&c.ID, &c.Kind, &c.Owner, &granted, &account, instant{&c.CreatedAt}, instant{&c.ExpiresAt}); err != nil {
		return c, err
	}
	var owner access.Actor
	if c.Owner == access.Root.Name {
		owner = access.Root
	} else {
		err = json.Unmarshal(account, &owner)
	}
	err = errors.Join(err, json.Unmarshal(granted, &c.granted))
	if c.Actor = owner; c.Kind == TokenCredential {
		c.Actor = c.granted.CappedBy(owner)
	}
	return c, err
}

// A secret has 130 random bits, so a fast digest hides it as well as a slow one would.
func credentialDigest(secret string) []byte {
	digest := sha256.Sum256([]byte(secret))
	return digest[:]
}

// Credential returns nil unless the secret is that of one in force.
func (l *Ledger) Credential(ctx context.Context, kind CredentialKind, secret string) (*Credential, error) {
	return queryOne(ctx, l.hot, scanCredential, selectCredentials+` WHERE c.digest = $1 AND c.kind = $2 AND c.expires_at > $3`,
		credentialDigest(secret), string(kind), nanos(l.now()))
}

// Issued is a new credential, with the secret that is never stored.
type Issued struct {
	Credential
	Secret string `json:"token" doc:"Shown only now"`
}

func (t *tx) storeCredential(kind CredentialKind, owner string, actor access.Actor, life time.Duration) (Issued, error) {
	now := t.now().UTC().Truncate(time.Second)
	// The prefix lets a scanner find a secret that has strayed into a repository.
	issued := Issued{
		Credential{ID: ids.New().String(), Actor: actor, Owner: owner, CreatedAt: now, ExpiresAt: now.Add(life), Kind: kind},
		"boomgate_" + rand.Text(),
	}
	encoded, err := json.Marshal(actor)
	if err != nil {
		return issued, err
	}
	return issued, t.exec(`INSERT INTO credentials VALUES ($1, $2, $3, $4, $5, $6, $7)`,
		issued.ID, credentialDigest(issued.Secret), string(kind), owner, encoded, nanos(now), nanos(issued.ExpiresAt))
}

// BeginSession signs in an account whose password has been checked.
func (l *Ledger) BeginSession(ctx context.Context, proved Account) (Issued, error) {
	return writeFor(ctx, l, func(t *tx) (Issued, error) {
		if err := t.checkUnchanged(proved); err != nil {
			return Issued{}, err
		}
		const owned = ` FROM credentials WHERE owner = $1 AND kind = 'session'`
		if err := t.exec(`DELETE`+owned+` AND id NOT IN (SELECT id`+owned+` ORDER BY id DESC LIMIT $2)`, proved.Name, maxSessions-1); err != nil {
			return Issued{}, err
		}
		return t.storeCredential(SessionCredential, proved.Name, proved.Actor, sessionLife)
	})
}

func (l *Ledger) EndSession(ctx context.Context, id string) error {
	return l.write(ctx, func(t *tx) error { return t.exec(`DELETE FROM credentials WHERE id = $1 AND kind = 'session'`, id) })
}

// MakeToken names the token after its owner, as in "mei/reports", so that what it does is traced to a person.
func (l *Ledger) MakeToken(ctx context.Context, owner string, token access.Actor, life time.Duration) (Issued, error) {
	token.Name = owner + "/" + token.Name
	return writeFor(ctx, l, func(t *tx) (Issued, error) {
		if a, err := accountByName(t.ctx, t, owner); err != nil || a.Name == "" && owner != access.Root.Name {
			return Issued{}, orNotFound(err, "account", owner)
		}
		owned, err := queryOne(t.ctx, t, column[int], `SELECT count(*) FROM credentials WHERE owner = $1 AND kind = 'token'`, owner)
		if err != nil {
			return Issued{}, err
		}
		if *owned >= maxTokens {
			return Issued{}, conflict(fmt.Errorf("%s has reached the limit of %d tokens; revoke some", owner, maxTokens))
		}
		return t.storeCredential(TokenCredential, owner, token, life)
	})
}

func (c Credential) managedBy(asker access.Actor) bool {
	return c.Owner == asker.Name || asker.Holds(c.granted)
}

// Tokens lists the asker's own, and those that were given no more than the asker has. Expired ones are among them.
func (l *Ledger) Tokens(ctx context.Context, asker access.Actor) ([]Credential, error) {
	all, err := queryAll(ctx, l.db, scanCredential, selectCredentials+` WHERE c.kind = 'token' ORDER BY c.id DESC`)
	return slices.DeleteFunc(all, func(c Credential) bool { return !c.managedBy(asker) }), err
}

// DeleteToken revokes one that Tokens lists for the asker, and returns it.
func (l *Ledger) DeleteToken(ctx context.Context, asker access.Actor, id string) (Credential, error) {
	return writeFor(ctx, l, func(t *tx) (Credential, error) {
		c, err := queryOne(t.ctx, t, scanCredential, selectCredentials+` WHERE c.kind = 'token' AND c.id = $1`, id)
		if c == nil || !c.managedBy(asker) {
			return Credential{}, orNotFound(err, "token", id)
		}
		return *c, t.exec(`DELETE FROM credentials WHERE id = $1`, id)
	})
}
