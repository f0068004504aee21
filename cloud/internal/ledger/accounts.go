package ledger

import (
	"bytes"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/boomgate/boomgate/cloud/internal/access"
)

// Account is a person who signs in.
type Account struct {
	access.Actor
	Password access.PasswordHash `json:"-"`
}

const selectAccounts = `SELECT actor, password FROM accounts`

func scanAccount(rows *sql.Rows) (a Account, err error) {
	var actor []byte
	if err := rows.Scan(&actor, (*[]byte)(&a.Password)); err != nil {
		return a, err
	}
	err = json.Unmarshal(actor, &a.Actor)
	return a, err
}

// accountByName returns the zero Account where there is none.
func accountByName(ctx context.Context, from source, name string) (Account, error) {
	a, err := queryOne(ctx, from, scanAccount, selectAccounts+` WHERE name = $1`, name)
	if a == nil {
		return Account{}, err
	}
	return *a, nil
}

// Account returns the zero Account where there is none.
func (l *Ledger) Account(ctx context.Context, name string) (Account, error) {
	return accountByName(ctx, l.db, name)
}

// Accounts lists those that can do no more than the asker.
func (l *Ledger) Accounts(ctx context.Context, asker access.Actor) ([]Account, error) {
	all, err := queryAll(ctx, l.db, scanAccount, selectAccounts+` ORDER BY name`)
	return slices.DeleteFunc(all, func(a Account) bool { return !asker.Holds(a.Actor) }), err
}

// ErrNeedsPassword refuses a new account that has none.
var ErrNeedsPassword = errors.New("password: a new account needs one")

// PutAccount makes an account, or changes one that can do no more than the asker.
// A nil Password keeps the old one, and any other ends the account's sessions.
func (l *Ledger) PutAccount(ctx context.Context, asker access.Actor, next Account) error {
	actor, err := json.Marshal(next.Actor)
	if err != nil {
		return err
	}
	return l.write(ctx, func(t *tx) error {
		old, err := accountByName(t.ctx, t, next.Name)
		switch {
		case err != nil:
			return err
		case old.Name == "" && next.Password == nil:
			return refusal{ErrNeedsPassword, ErrNeedsPassword.Error()}
		case old.Name == "":
			return t.exec(`INSERT INTO accounts VALUES ($1, $2, $3)`, next.Name, actor, []byte(next.Password))
		case !asker.Holds(old.Actor):
			return conflict(fmt.Errorf("name: %q is taken", next.Name))
		}
		if err := t.exec(`UPDATE accounts SET actor = $2 WHERE name = $1`, next.Name, actor); err != nil || next.Password == nil {
			return err
		}
		return t.setPassword(next.Name, next.Password, "")
	})
}

// ChangePassword ends all the account's sessions but one.
func (l *Ledger) ChangePassword(ctx context.Context, proved Account, next access.PasswordHash, keptSession string) error {
	return l.write(ctx, func(t *tx) error {
		if err := t.checkUnchanged(proved); err != nil {
			return err
		}
		return t.setPassword(proved.Name, next, keptSession)
	})
}

// checkUnchanged refuses a password that was replaced while it was being checked.
func (t *tx) checkUnchanged(proved Account) error {
	now, err := accountByName(t.ctx, t, proved.Name)
	if err == nil && !bytes.Equal(now.Password, proved.Password) {
		return conflict(errors.New("the account has just been changed; sign in again"))
	}
	return err
}

func (t *tx) setPassword(name string, password access.PasswordHash, keptSession string) error {
	return errors.Join(
		t.exec(`UPDATE accounts SET password = $2 WHERE name = $1`, name, []byte(password)),
		t.exec(`DELETE FROM credentials WHERE owner = $1 AND kind = 'session' AND id <> $2`, name, keptSession),
	)
}

// DeleteAccount removes an account that can do no more than the asker, with its sessions and tokens.
func (l *Ledger) DeleteAccount(ctx context.Context, asker access.Actor, name string) error {
	return l.write(ctx, func(t *tx) error {
		if old, err := accountByName(t.ctx, t, name); err != nil || !asker.Holds(old.Actor) {
			return orNotFound(err, "account", name)
		}
		return errors.Join(t.exec(`DELETE FROM accounts WHERE name = $1`, name), t.exec(`DELETE FROM credentials WHERE owner = $1`, name))
	})
}
