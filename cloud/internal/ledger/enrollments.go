package ledger

import (
	"context"
	"crypto/rand"
	"crypto/x509"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/boomgate/boomgate/internal/pki"
)

func (g Gate) identity() pki.Identity { return pki.Identity{Role: pki.Gate, Lot: g.Lot, Name: g.ID} }

// checkGate refuses a gate that is not of the lot.
func (t *tx) checkGate(gate Gate) error {
	if _, err := t.lot(gate.Lot); err != nil {
		return err
	}
	lot, err := t.lotOfGate(gate.ID)
	if err == nil && lot != gate.Lot {
		return notFound("gate", gate.ID)
	}
	return err
}

// Invite returns the secret of a new enrollment token, and ends the gate's last. Only a digest is stored.
func (l *Ledger) Invite(ctx context.Context, gate Gate, life time.Duration) (secret string, expires time.Time, err error) {
	secret, expires = rand.Text(), l.now().Add(life).UTC().Truncate(time.Second)
	return secret, expires, l.write(ctx, func(t *tx) error {
		if err := t.checkGate(gate); err != nil {
			return err
		}
		return t.exec(`INSERT INTO enrollments VALUES ($1, $2, $3, $4, '') ON CONFLICT (gate) DO UPDATE
			SET lot = excluded.lot, digest = excluded.digest, expires_at = excluded.expires_at, key = ''`, gate.ID, gate.Lot, digest(secret), nanos(expires))
	})
}

type invitation struct {
	gate    Gate
	expires time.Time
	spentOn pki.Fingerprint
}

func invitationOf(ctx context.Context, from source, secret string) (invitation, error) {
	found, err := queryOne(ctx, from, func(rows *sql.Rows) (i invitation, err error) {
		err = rows.Scan(&i.gate.ID, &i.gate.Lot, instant{&i.expires}, &i.spentOn)
		return i, err
	}, `SELECT gate, lot, expires_at, key FROM enrollments WHERE digest = $1`, digest(secret))
	if found != nil {
		return *found, nil
	}
	if err == nil {
		err = refusal{ErrNotFound, "the token is unknown, or was replaced or revoked; make a new one"}
	}
	return invitation{}, err
}

// Enroll spends a token on a key, which takes the place of any that its gate had. The same key may ask again, in case the answer was lost.
// The gate is returned with a refusal too, if the token names one.
func (l *Ledger) Enroll(ctx context.Context, authority *pki.Authority, secret string, key pki.PublicKey, life time.Duration) (Gate, *x509.Certificate, error) {
	// A stranger's guess costs the writer nothing.
	seen, err := invitationOf(ctx, l.db, secret)
	if err != nil {
		return Gate{}, nil, err
	}
	gate := seen.gate
	issued, err := writeFor(ctx, l, func(t *tx) (*x509.Certificate, error) {
		if err := t.checkGate(gate); err != nil {
			return nil, err
		}
		switch invited, err := invitationOf(t.ctx, t, secret); {
		case err != nil:
			return nil, err
		case invited.spentOn == key.Fingerprint:
			return t.renew(authority, gate, key, life)
		case invited.spentOn != "":
			return nil, conflict(errors.New("the token has been used; if that was not on this computer, make a new one, which will shut the other out"))
		case !t.now().Before(invited.expires):
			return nil, conflict(fmt.Errorf("the token expired at %s; make a new one", invited.expires.Format(time.RFC3339)))
		}
		issued, err := t.rekey(authority, pki.Terms{Identity: gate.identity(), Life: life}, key)
		if err != nil {
			return nil, err
		}
		return issued, t.exec(`UPDATE enrollments SET key = $2 WHERE gate = $1`, gate.ID, string(key.Fingerprint))
	})
	return gate, issued, err
}

// Renew returns a fresh certificate for a gate's key, however long ago its last expired. It issues one only when that is due.
func (l *Ledger) Renew(ctx context.Context, authority *pki.Authority, gate Gate, key pki.PublicKey, life time.Duration) (*x509.Certificate, error) {
	return writeFor(ctx, l, func(t *tx) (*x509.Certificate, error) {
		if err := t.checkGate(gate); err != nil {
			return nil, err
		}
		return t.renew(authority, gate, key, life)
	})
}

func (t *tx) renew(authority *pki.Authority, gate Gate, key pki.PublicKey, life time.Duration) (*x509.Certificate, error) {
	held, err := certificatesOf(t.ctx, t, gate.identity())
	if err != nil {
		return nil, err
	}
	held = slices.DeleteFunc(held, func(c Certificate) bool { return c.Key != key.Fingerprint || !c.RevokedAt.IsZero() })
	if len(held) == 0 {
		return nil, conflict(fmt.Errorf("the certificate of gate %q is revoked, or is not in this ledger", gate.ID))
	}
	for _, c := range held {
		if known, err := x509.ParseCertificate(c.der); err != nil || pki.Fresh(known, t.now()) {
			return known, err
		}
	}
	return t.certify(authority, pki.Terms{Identity: gate.identity(), Life: life}, key)
}

// Certificates lists a gate's, the newest first.
func (l *Ledger) Certificates(ctx context.Context, gate Gate) ([]Certificate, error) {
	known, err := queryOne(ctx, l.db, column[string], `SELECT id FROM gates WHERE id = $1 AND lot = $2`, gate.ID, gate.Lot)
	if known == nil {
		return nil, orNotFound(err, "gate", gate.ID)
	}
	return certificatesOf(ctx, l.db, gate.identity())
}

// Revoke ends a gate's certificates and its token. It stays registered, and can enroll again.
func (l *Ledger) Revoke(ctx context.Context, gate Gate) error {
	return l.write(ctx, func(t *tx) error { return t.revokeGate(gate) })
}

func (t *tx) revokeGate(gate Gate) error {
	if err := t.checkGate(gate); err != nil {
		return err
	}
	if err := t.exec(`DELETE FROM enrollments WHERE gate = $1`, gate.ID); err != nil {
		return err
	}
	return t.revoke(gate.identity(), "")
}
