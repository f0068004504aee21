package ledger

import (
	"context"
	"crypto/x509"
	"database/sql"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/boomgate/boomgate/cloud/internal/access"
	"github.com/boomgate/boomgate/internal/pki"
)

// MQTTUser is an operator's MQTT client.
type MQTTUser struct {
	Name      string          `json:"name"`
	Lots      []string        `json:"lots" nullable:"false"`
	Key       pki.Fingerprint `json:"key,omitempty" doc:"The SHA-256 of its public key. Absent until it has a certificate"`
	ExpiresAt time.Time       `json:"expires_at,omitzero"`
}

func (u MQTTUser) identity() pki.Identity { return pki.Identity{Role: pki.User, Name: u.Name} }

// Within reports whether all of the user's lots are in a scope.
func (u MQTTUser) Within(scope access.Scope) bool {
	return !slices.ContainsFunc(u.Lots, func(lot string) bool { return !scope.Covers(lot) })
}

func mqttUsers(ctx context.Context, from source, where string, args ...any) ([]MQTTUser, error) {
	return queryAll(ctx, from, func(rows *sql.Rows) (u MQTTUser, err error) {
		var lots []byte
		if err := rows.Scan(&u.Name, &lots, &u.Key, instant{&u.ExpiresAt}); err != nil {
			return u, err
		}
		err = json.Unmarshal(lots, &u.Lots)
		return u, err
	}, `SELECT u.name, u.lots, COALESCE(MAX(c.key), ''), MAX(c.expires_at) FROM mqtt_users u
		LEFT JOIN certificates c ON c.role = 'user' AND c.name = u.name AND c.revoked_at = 0 `+where+` GROUP BY u.name, u.lots ORDER BY u.name`, args...)
}

func (l *Ledger) MQTTUsers(ctx context.Context) ([]MQTTUser, error) { return mqttUsers(ctx, l.db, "") }

// mqttUser takes a user with a lot outside the scope for one that does not exist.
func (t *tx) mqttUser(scope access.Scope, name string) (MQTTUser, error) {
	found, err := mqttUsers(t.ctx, t, `WHERE u.name = $1`, name)
	if len(found) == 0 || !found[0].Within(scope) {
		return MQTTUser{}, orNotFound(err, "MQTT user of your lots called", name)
	}
	return found[0], nil
}

// PutMQTTUser makes a user, or gives other lots to one that is within the scope. Its certificate holds.
func (l *Ledger) PutMQTTUser(ctx context.Context, scope access.Scope, name string, lots []string) (MQTTUser, error) {
	lots = slices.Compact(slices.Sorted(slices.Values(lots)))
	encoded, err := json.Marshal(lots)
	if err != nil {
		return MQTTUser{}, err
	}
	for _, lot := range lots {
		if _, err := l.Lot(ctx, lot); err != nil {
			return MQTTUser{}, err
		}
	}
	return writeFor(ctx, l, func(t *tx) (MQTTUser, error) {
		if err := t.exec(`INSERT INTO mqtt_users VALUES ($1, $2) ON CONFLICT DO NOTHING`, name, encoded); err != nil {
			return MQTTUser{}, err
		}
		user, err := t.mqttUser(access.Scope{AllLots: true}, name)
		if err == nil && !user.Within(scope) {
			err = conflict(fmt.Errorf("the name %q is taken by an MQTT user of other lots", name))
		}
		if err != nil {
			return MQTTUser{}, err
		}
		user.Lots, t.changes.Members = lots, true
		return user, t.exec(`UPDATE mqtt_users SET lots = $2 WHERE name = $1`, name, encoded)
	})
}

// CertifyMQTTUser issues a user's certificate, and revokes those of its other keys.
func (l *Ledger) CertifyMQTTUser(ctx context.Context, authority *pki.Authority, scope access.Scope, name string, key pki.PublicKey, life time.Duration) (*x509.Certificate, error) {
	return writeFor(ctx, l, func(t *tx) (*x509.Certificate, error) {
		user, err := t.mqttUser(scope, name)
		if err != nil {
			return nil, err
		}
		return t.rekey(authority, pki.Terms{Identity: user.identity(), Life: life}, key)
	})
}

// DeleteMQTTUser also revokes its certificates, so a later user of that name does not revive them.
func (l *Ledger) DeleteMQTTUser(ctx context.Context, scope access.Scope, name string) error {
	return l.write(ctx, func(t *tx) error {
		user, err := t.mqttUser(scope, name)
		if err != nil {
			return err
		}
		if err := t.revoke(user.identity(), ""); err != nil {
			return err
		}
		return t.exec(`DELETE FROM mqtt_users WHERE name = $1`, name)
	})
}
