package ledger_test

import (
	"bytes"
	"context"
	"testing"

	"github.com/boomgate/boomgate/cloud/internal/ledger"
	"github.com/boomgate/boomgate/internal/parking/plate"
	"github.com/boomgate/boomgate/internal/parking/policy"
)

// addHistory gives the lot "central" stays that began after a time. They have the size of real ones, but no facts.
func addHistory(ctx context.Context, l *ledger.Ledger, stays int, after int64) error {
	_, err := l.DB().ExecContext(ctx, `
		WITH RECURSIVE counter (n) AS (SELECT CAST(1 AS BIGINT) UNION ALL SELECT n + 1 FROM counter WHERE n < $1)
		INSERT INTO stays (id, lot, plate, state, began, tariff, folded, waiting)
		SELECT 'history-' || n, 'central', '川A' || (10000 + n * 7919 % 90000), 'left', $2 + n, '', $3, 0 FROM counter`,
		stays, after, append([]byte("{}"), bytes.Repeat([]byte(" "), 500)...))
	return err
}

func TestOnlyAnExactPlateIsFoundBeyondTheLatestStays(t *testing.T) {
	b := newBooks(t)
	b.park("OLD4711")
	b.park("NEW4711")
	must(t, addHistory(t.Context(), b.Ledger, 100_000-1, b.now.UnixNano()))
	for text, wanted := range map[plate.Plate][]plate.Plate{"OLD4711": {"OLD4711"}, "0LD47": nil, "NEW47I": {"NEW4711"}} {
		var found []plate.Plate
		for _, s := range got(b.Search(t.Context(), "central", text, 9))(t) {
			found = append(found, s.Plate)
		}
		want(t, string(text), found, wanted)
	}
}

func BenchmarkSearchAMillionStays(b *testing.B) {
	check := func(b *testing.B, err error) {
		if err != nil {
			b.Fatal(err)
		}
	}
	l, err := ledger.Open(b.Context(), ledger.Options{Dir: b.TempDir()})
	check(b, err)
	defer l.Close()
	lot, err := policy.Parse("lot.toml", []byte("lot = 'central'\nversion = 1\ncurrency = 'CNY'\ntime_zone = 'UTC'\nleave_within = '15m'\n"+hourly))
	check(b, err)
	check(b, l.PutLot(b.Context(), lot))
	check(b, addHistory(b.Context(), l, 1_000_000, 0))
	for name, text := range map[string]plate.Plate{"exact": "川A52718", "misread": "川AS2718"} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				check(b, errorOf(l.Search(b.Context(), "central", text, 20)))
			}
		})
	}
	b.Run("plain-like", func(b *testing.B) {
		for b.Loop() {
			check(b, errorOf(l.DB().ExecContext(b.Context(), `SELECT folded FROM stays WHERE lot = 'central' AND plate LIKE '%S2718%' ORDER BY began DESC LIMIT 20`)))
		}
	})
}
