package revision_test

import (
	"errors"
	"fmt"
	"math"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"
	"golang.org/x/text/encoding/unicode"

	"github.com/boomgate/boomgate/cloud/internal/ledger"
	"github.com/boomgate/boomgate/cloud/internal/revision"
	"github.com/boomgate/boomgate/internal/parking/policy"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func file(version int, price string) string {
	return fmt.Sprintf("# version = 1 中央\nlot = 'central'\nversion = %d # rises\ncurrency = 'CNY'\ntime_zone = 'UTC'\n[[tariff]]\nsteps = [{ every = '1h', price = '%s' }]\n", version, price)
}

func windows(text string) string { return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") }

func by(author, text string, base int64) revision.Proposal {
	return revision.Proposal{Lot: "central", Author: author, Text: []byte(text), Base: base}
}

func newDesk(t *testing.T, first string) revision.Desk {
	t.Parallel()
	desk := revision.Desk{Ledger: must(ledger.Open(t.Context(), ledger.Options{Dir: t.TempDir()})), Send: func(string) {}}
	t.Cleanup(func() { desk.Ledger.Close() })
	must(desk.Set(t.Context(), by("ann", first, 0)))
	return desk
}

func wantInForce(t *testing.T, desk revision.Desk, text string, versions int) {
	t.Helper()
	got, history := must(desk.Ledger.Lot(t.Context(), "central")).Text, must(desk.Ledger.LotVersions(t.Context(), "central", math.MaxInt64, 100))
	if string(got) != text || len(history) != versions {
		t.Fatalf("%q is in force after %v; want %q after %d versions", got, history, text, versions)
	}
}

func TestRenumberingChangesOnlyTheNumber(t *testing.T) {
	plain := file(9, "5.00")
	for from, want := range map[string]string{
		plain:          file(10, "5.00"),
		windows(plain): windows(file(10, "5.00")),
		must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(plain)):       "\ufeff" + file(10, "5.00"),
		strings.Replace(plain, "version = 9", "name = '''\nversion = 3'''\n\"version\"=+1_0_0", 1): strings.Replace(plain, "version = 9", "name = '''\nversion = 3'''\n\"version\"=10", 1),
	} {
		if got := must(revision.Renumber(must(policy.Parse("f", []byte(from))), 10)); string(got.Text) != want || got.Version != 10 {
			t.Errorf("got %q, want %q", got.Text, want)
		}
	}
}

func TestARollbackIsTheOldTextOnceUnderANewNumber(t *testing.T) {
	desk := newDesk(t, windows(file(1, "5.00")))
	change := must(desk.Set(t.Context(), by("bo", file(2, "6.00"), 0)))
	if strings.Count(change.Diff, "\n-") != 2 || change.Prices[0].Was.Amount != 500 || change.Prices[0].Price.Amount != 600 {
		t.Fatalf("line ends are no change, and a price is: %+v", change.FileChange)
	}
	if _, err := desk.Rollback(t.Context(), "central", "cy", 1, 1); !errors.Is(err, ledger.ErrConflict) {
		t.Fatalf("a rollback by someone who has not seen version 2: %v", err)
	}
	for _, changed := range []bool{true, false} {
		if got := must(desk.Rollback(t.Context(), "central", "cy", 1, 2)); got.Changed != changed {
			t.Fatalf("changed is %t", got.Changed)
		}
		wantInForce(t, desk, windows(file(3, "5.00")), 3)
	}
}

func TestOfEditorsWhoBeganFromOneVersionOnlyOneWins(t *testing.T) {
	desk := newDesk(t, file(1, "5.00"))
	var editors errgroup.Group
	won := make(chan int, 8)
	for i := range cap(won) {
		editors.Go(func() error {
			_, err := desk.Set(t.Context(), by("bo", file(1, fmt.Sprint(10+i)), 1))
			if err == nil {
				won <- i
			} else if errors.Is(err, ledger.ErrConflict) && strings.Contains(err.Error(), "which bo set") {
				return nil
			}
			return err
		})
	}
	if err := editors.Wait(); err != nil || len(won) != 1 {
		t.Fatalf("%d editors won: %v", len(won), err)
	}
	price := fmt.Sprint(10 + <-won)
	if must(desk.Set(t.Context(), by("bo", file(1, price), 1))).Changed {
		t.Fatal("the winner's repeat is a change")
	}
	for _, late := range []revision.Proposal{by("cy", file(7, "1.00"), 1), by("cy", file(2, "1.00"), 0), by("cy", file(1, "5.00"), 0), by("cy", file(1, "5.00"), 1)} {
		_, previewErr := desk.Preview(t.Context(), late)
		if _, err := desk.Set(t.Context(), late); !errors.Is(err, ledger.ErrConflict) || len(revision.Faults(previewErr)) != 1 {
			t.Fatalf("%s: set gave %v, and the preview %v", late.Text, err, previewErr)
		}
	}
	wantInForce(t, desk, file(2, price), 2)
}

func TestAPreviewStoresNothingAndPointsAtFaults(t *testing.T) {
	desk := newDesk(t, file(1, "5.00"))
	if got := must(desk.Preview(t.Context(), by("bo", file(1, "6.00"), 1))); got.File.Version != 2 || got.Was != 1 || len(got.Prices) == 0 {
		t.Fatalf("got %+v", got.FileChange)
	}
	_, err := desk.Preview(t.Context(), by("bo", file(2, "five"), 0))
	if faults := revision.Faults(err); len(faults) != 1 || faults[0].Line != 7 || !strings.HasSuffix(faults[0].Key, "price") {
		t.Fatalf("got %+v", faults)
	}
	wantInForce(t, desk, file(1, "5.00"), 1)
}
