package ledger

import (
	"context"
	"crypto/x509"
	"database/sql"
	"fmt"
	"math/big"
	"time"

	"github.com/boomgate/boomgate/cloud/internal/acl"
	"github.com/boomgate/boomgate/internal/pki"
)

// Certificate is the record of one that was issued.
type Certificate struct {
	Serial    string          `json:"serial" doc:"In hexadecimal"`
	Key       pki.Fingerprint `json:"key" doc:"The SHA-256 of its public key"`
	IssuedAt  time.Time       `json:"issued_at"`
	ExpiresAt time.Time       `json:"expires_at"`
	RevokedAt time.Time       `json:"revoked_at,omitzero"`

	der []byte
}

// Authority returns the cloud's own. It is kept in the ledger, so that every backup and every replica has it.
func (l *Ledger) Authority(ctx context.Context) (*pki.Authority, error) {
	fresh, err := pki.NewAuthority("Boomgate cloud")
	if err != nil {
		return nil, err
	}
	stored, err := l.setting(ctx, "authority", []byte(fresh))
	if err != nil {
		return nil, err
	}
	return pki.ParseAuthority(string(stored))
}

func certificatesOf(ctx context.Context, from source, holder pki.Identity) ([]Certificate, error) {
	return queryAll(ctx, from, func(rows *sql.Rows) (c Certificate, err error) {
		err = rows.Scan(&c.Serial, &c.Key, &c.der, instant{&c.IssuedAt}, instant{&c.ExpiresAt}, instant{&c.RevokedAt})
		return c, err
	}, `SELECT serial, key, der, issued_at, expires_at, revoked_at FROM certificates WHERE role = $1 AND name = $2 AND lot = $3 ORDER BY issued_at DESC, serial`,
		string(holder.Role), holder.Name, holder.Lot)
}

func (t *tx) certify(authority *pki.Authority, terms pki.Terms, key pki.PublicKey) (*x509.Certificate, error) {
	now := t.now()
	issued, err := authority.Issue(terms, key, now)
	if err != nil {
		return nil, err
	}
	return issued, t.exec(`INSERT INTO certificates VALUES ($1, $2, $3, $4, $5, $6, $7, $8, 0)`,
		issued.SerialNumber.Text(16), string(terms.Role), terms.Name, terms.Lot, string(key.Fingerprint), issued.Raw, nanos(now), nanos(issued.NotAfter))
}

// rekey makes a key its holder's only one. A key that was ever revoked stays so, since somebody else may have it.
func (t *tx) rekey(authority *pki.Authority, terms pki.Terms, key pki.PublicKey) (*x509.Certificate, error) {
	revoked, err := queryOne(t.ctx, t, column[string], `SELECT serial FROM certificates WHERE key = $1 AND revoked_at <> 0 LIMIT 1`, string(key.Fingerprint))
	if err != nil {
		return nil, err
	}
	if revoked != nil {
		return nil, conflict(fmt.Errorf("that key has been revoked; delete it, so that the %s gets a new one", terms.Identity))
	}
	if err := t.revoke(terms.Identity, key.Fingerprint); err != nil {
		return nil, err
	}
	return t.certify(authority, terms, key)
}

// revoke ends a holder's certificates, except those of one key.
func (t *tx) revoke(holder pki.Identity, except pki.Fingerprint) error {
	t.changes.Members = true
	return t.exec(`UPDATE certificates SET revoked_at = $4 WHERE role = $1 AND name = $2 AND key <> $3 AND revoked_at = 0`,
		string(holder.Role), holder.Name, string(except), nanos(t.now()))
}

// Revoked lists the certificates that were revoked and have yet to expire.
func (l *Ledger) Revoked(ctx context.Context) ([]x509.RevocationListEntry, error) {
	return queryAll(ctx, l.db, func(rows *sql.Rows) (entry x509.RevocationListEntry, err error) {
		var serial string
		err = rows.Scan(&serial, instant{&entry.RevocationTime})
		entry.SerialNumber, _ = new(big.Int).SetString(serial, 16)
		return entry, err
	}, `SELECT serial, revoked_at FROM certificates WHERE revoked_at <> 0 AND expires_at > $1 ORDER BY serial`, nanos(l.now()))
}

// RevokedKeys lists up to limit of those that a lot's gates have had, the latest first. Expiry does not end them, since gates read no clock for each other.
func (l *Ledger) RevokedKeys(ctx context.Context, lot string, limit int) ([]pki.Fingerprint, error) {
	return queryAll(ctx, l.db, column[pki.Fingerprint], `SELECT key FROM certificates WHERE role = 'gate' AND lot = $1 AND revoked_at <> 0
		GROUP BY key ORDER BY MAX(revoked_at) DESC, key LIMIT $2`, lot, limit)
}

// Members lists the gates and the MQTT users, each with the key that is in force for it, if it has one.
func (l *Ledger) Members(ctx context.Context) ([]acl.Member, error) {
	// A gate's key outlasts its certificate: that is its way back.
	gates, err := queryAll(ctx, l.db, func(rows *sql.Rows) (m acl.Member, err error) {
		m.Role = pki.Gate
		err = rows.Scan(&m.Name, &m.Lot, &m.Key)
		return m, err
	}, `SELECT g.id, g.lot, COALESCE((SELECT MAX(key) FROM certificates WHERE role = 'gate' AND name = g.id AND lot = g.lot AND revoked_at = 0), '')
		FROM gates g ORDER BY g.id`)
	if err != nil {
		return nil, err
	}
	users, err := l.MQTTUsers(ctx)
	for _, user := range users {
		member := acl.Member{Identity: user.identity(), Lots: user.Lots}
		if user.ExpiresAt.After(l.now()) {
			member.Key = user.Key
		}
		gates = append(gates, member)
	}
	return gates, err
}
