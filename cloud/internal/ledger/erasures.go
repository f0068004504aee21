package ledger

import (
	"context"
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/sha256"
	"database/sql"
	"encoding/json"

	"github.com/boomgate/boomgate/cloud/internal/privacy"
)

// erasureRow is a request as it is stored.
type erasureRow struct {
	privacy.Erasure
	lot string
	// plate is encrypted, and empty once the request is closed.
	plate    []byte
	searched uint64
}

const selectErasures = `SELECT e.id, e.lot, e.requested_at, e.author, e.plate, e.searched, e.kept,
	(SELECT CAST(COALESCE(sum(stays), 0) AS BIGINT) FROM erasure_parts WHERE erasure = e.id),
	(SELECT CAST(COALESCE(sum(facts), 0) AS BIGINT) FROM erasure_parts WHERE erasure = e.id) FROM erasures e`

func scanErasure(rows *sql.Rows) (e erasureRow, err error) {
	var kept []byte
	if err := rows.Scan(&e.ID, &e.lot, instant{&e.RequestedAt}, &e.By, &e.plate, &e.searched, &kept, &e.Stays, &e.Facts); err != nil {
		return e, err
	}
	return e, json.Unmarshal(kept, &e.Kept)
}

// pendingGates returns those whose word that they have carried out all of a request is not within the feed's first facts.
// That word follows, in a gate's feed, all that the gate recorded before it heard of the request.
func pendingGates(ctx context.Context, from source, e erasureRow, within uint64) ([]string, error) {
	return queryAll(ctx, from, column[string], `SELECT g.id FROM gates g WHERE g.lot = $1 AND EXISTS (SELECT 1 FROM erasure_parts p WHERE p.erasure = $2
		AND NOT EXISTS (SELECT 1 FROM wipes w WHERE w.lot = $1 AND w.fact = p.fact AND w.gate = g.id AND w.n <= $3)) ORDER BY g.id`, e.lot, e.ID.String(), within)
}

// Erasures lists a lot's requests, the latest first.
func (l *Ledger) Erasures(ctx context.Context, lot string, page Page) ([]privacy.Erasure, error) {
	return l.erasures(ctx, lot, `e.id < $2 ORDER BY e.id DESC LIMIT $3`, page.before(), page.Limit)
}

func (l *Ledger) erasures(ctx context.Context, lot, condition string, args ...any) ([]privacy.Erasure, error) {
	head, err := l.feedLength(ctx, lot)
	if err != nil {
		return nil, err
	}
	rows, err := queryAll(ctx, l.db, scanErasure, selectErasures+` WHERE e.lot = $1 AND `+condition, append([]any{lot}, args...)...)
	list := make([]privacy.Erasure, len(rows))
	for i := 0; err == nil && i < len(rows); i++ {
		e := rows[i]
		e.Pending, err = pendingGates(ctx, l.hot, e, head)
		switch {
		case e.searched == 0:
			e.State = privacy.Working
		case len(e.plate) > 0 || len(e.Pending) > 0:
			e.State = privacy.Waiting
		default:
			e.State = privacy.Done
		}
		list[i] = e.Erasure
	}
	return list, err
}

// plateCipher keeps a plate that is being erased out of plain sight in dumps and logs. Its key is in the same database.
func (l *Ledger) plateCipher() (cipher.AEAD, error) {
	key, err := hkdf.Key(sha256.New, l.key, nil, "erasure", 32)
	if err != nil {
		return nil, err
	}
	block, err := aes.NewCipher(key)
	if err != nil {
		return nil, err
	}
	return cipher.NewGCMWithRandomNonce(block)
}
