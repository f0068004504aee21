package ledger_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/boomgate/boomgate/cloud/internal/ledger"
	"github.com/boomgate/boomgate/cloud/internal/rights"
	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/plate"
	"github.com/boomgate/boomgate/sync/wire"
)

func (b *books) csv(text string) ledger.Import {
	return ledger.Import{Lot: b.central, File: rights.File{Bytes: []byte(text)}}
}

func numberedRows(header, row string, n int) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, row+"\n", i)
	}
	return header + "\n" + text.String()
}

func (b *books) count(table string) (n int) {
	must(b.t, b.DB().QueryRow("SELECT count(*) FROM "+table).Scan(&n))
	return n
}

// platesOfPasses has the plates of each pass, in the list's order.
func (b *books) platesOfPasses() (all []string) {
	for _, p := range got(ledger.NewRights(b.Ledger).Passes(b.t.Context(), b.central, ledger.Listing{}))(b.t).Items {
		all = append(all, fmt.Sprint(p.Plates))
	}
	return all
}

func TestAnImportThatIsCutShortIsFinishedOnce(t *testing.T) {
	for name, finish := range map[string]func(*books){
		"in the background":  func(b *books) { must(b.t, ledger.NewRights(b.Ledger).FinishImports(b.t.Context())) },
		"by the next reader": func(b *books) { want(b.t, "passes listed", len(b.platesOfPasses()), 350) },
	} {
		t.Run(name, func(t *testing.T) {
			b := newBooks(t)
			ctx, hangUp := context.WithCancel(t.Context())
			defer hangUp()
			b.Watch(func(changes ledger.Changes) {
				if len(changes.Facts) > 0 {
					hangUp()
				}
			})
			lists := ledger.NewRights(b.Ledger)
			wantError(t, errorOf(lists.ImportPasses(ctx, b.csv(numberedRows("plate,valid_until", "P%d,never", 350)))), context.Canceled)
			want(t, "passes applied, and calls for the rest", []int{b.count("passes"), len(lists.Unfinished)}, []int{100, 1})

			b.reopen()
			finish(b)
			want(t, "passes, facts and parts left", []int{b.count("passes"), b.count("facts"), b.count("import_parts")}, []int{350, 351, 0})
		})
	}
}

func TestADryRunABadFileAndARepeatWriteNothing(t *testing.T) {
	b := newBooks(t)
	lists := ledger.NewRights(b.Ledger)
	for text, merge := range map[string]func(context.Context, ledger.Import) (rights.Merged, error){
		"plate,valid_until\nA1,2026-12-31\n":      lists.ImportPasses,
		"plate,until\nA1,2026-12-31\n":            lists.ImportBlocklist,
		"plate,entered_at\nA1,2026-03-01 07:00\n": lists.ImportCars,
	} {
		before, dry := b.count("facts"), b.csv(text)
		dry.DryRun = true
		want(t, "added by a dry run", got(merge(t.Context(), dry))(t).Added, 1)
		want(t, "whether a bad file fails", errorOf(merge(t.Context(), b.csv(text+"B2,soon\n"))) != nil, true)
		want(t, "facts", b.count("facts"), before)

		want(t, "added", got(merge(t.Context(), b.csv(text)))(t).Added, 1)
		after := b.count("facts")
		b.pass(48 * time.Hour)
		want(t, "unchanged by a repeat", got(merge(t.Context(), b.csv(text)))(t).Unchanged, 1)
		want(t, "facts", b.count("facts"), after)
	}
}

func TestARenewalImportedTwiceCostsNoneOfTheMonthBefore(t *testing.T) {
	b := newBooks(t)
	lists := ledger.NewRights(b.Ledger)
	for _, dates := range []string{"2026-03-01,2026-03-31", "2026-04-01,2026-04-30", "2026-04-01,2026-04-30"} {
		got(lists.ImportPasses(t.Context(), b.csv("plate,valid_from,valid_until\nA1,"+dates)))(t)
	}
	periods := got(lists.Pass(t.Context(), b.central, "A1"))(t).Periods
	want(t, "periods", fmt.Sprint(periods), "[{2026-03-01 00:00:00 +0000 UTC 2026-05-01 00:00:00 +0000 UTC}]")
}

func TestPassesCanSwapPlatesInOneFile(t *testing.T) {
	b := newBooks(t)
	lists := ledger.NewRights(b.Ledger)
	got(lists.ImportPasses(t.Context(), b.csv("plate,other_plates,valid_until\nA1,A2,never\nB1,B2,never\n")))(t)
	got(lists.ImportPasses(t.Context(), b.csv("plate,other_plates\nA1,B2\nB1,A2\n")))(t)
	want(t, "passes", b.platesOfPasses(), []string{"[A1 B2]", "[B1 A2]"})
	want(t, "plates claimed", b.count("pass_plates"), 4)
}

func TestWhatGatesHandBackAfterARestoreDoesNotUndoLaterChanges(t *testing.T) {
	b := newBooks(t)
	lists := ledger.NewRights(b.Ledger)
	grant := func(plates ...plate.Plate) rights.Pass {
		return got(lists.CreatePass(t.Context(), b.central, rights.Change{Plates: plates, Until: b.now.AddDate(1, 0, 0)}))(t)
	}
	grant("A1", "A2")
	must(t, lists.Block(t.Context(), b.central, rights.Block{Plate: "X1", Until: b.now.AddDate(1, 0, 0)}))
	lost, _, err := b.Feed(north).After(t.Context(), wire.Position{}, 1<<20)
	must(t, err)
	for _, table := range []string{"facts", "passes", "pass_plates", "blocked"} {
		got(b.DB().Exec("DELETE FROM " + table))(t)
	}

	b.pass(time.Hour)
	later := grant("A2")
	must(t, lists.Block(t.Context(), b.central, rights.Block{Plate: "X1", Until: b.now.Add(time.Hour)}))
	must(t, lists.Unblock(t.Context(), b.central, "X1"))
	must(t, b.Feed(north).Accept(t.Context(), lost, nil))
	want(t, "passes", b.platesOfPasses(), []string{"[A1]", "[A2]"})
	want(t, "those found by A2", b.searchPasses("a2"), []string{"[A2]"})
	want(t, "pages of passes", b.searchPasses(""), []string{"[A1]", "[A2]"})
	want(t, "the pass of A2", got(lists.Pass(t.Context(), b.central, "A2"))(t).ID, later.ID)
	want(t, "the blocklist", got(lists.Blocklist(t.Context(), b.central, ledger.Listing{}))(t).Items, nil)
}

func TestADebtIsLiftedWhereTheGateHadNotHeardOfThePass(t *testing.T) {
	b := newBooks(t)
	holder, visitor := b.park("A1"), b.park("B1")
	got(ledger.NewRights(b.Ledger).ImportPasses(t.Context(), b.csv("plate,valid_until\nA1,never\n")))(t)
	released := fact.Exited{Lane: "out", Reason: fact.ReasonOffline, Charged: 500}
	b.deliver(b.fact(holder, "A1", released), b.fact(visitor, "B1", released))
	want(t, "the holder's debt", b.stay(holder).Due(b.now), 0)
	want(t, "the visitor's", b.stay(visitor).Due(b.now), 500)
}

func TestAGateCannotGrantAPass(t *testing.T) {
	b := newBooks(t)
	forged := rights.NewPass()
	forged.ID = b.entry("A1").ID
	b.deliver(got(fact.New(fact.Header{ID: forged.ID, Lot: north.Lot, At: b.now}, fact.Pass{Terms: forged.Terms}, fact.Personal{Plates: []plate.Plate{"A1"}}))(t))
	want(t, "passes, and records set aside", []int{b.count("passes"), b.count("set_aside")}, []int{0, 1})
}

func TestPagesOfASearchAreFullAndMissNothing(t *testing.T) {
	b := newBooks(t)
	lists := ledger.NewRights(b.Ledger)
	got(lists.ImportBlocklist(t.Context(), b.csv(numberedRows("plate", "P%03d", 250))))(t)
	var pages []string
	for q := (ledger.Listing{Search: rights.Search{}.Containing("77"), Limit: 1}); ; {
		page := got(lists.Blocklist(t.Context(), b.central, q))(t)
		want(t, "plates on a page", len(page.Items), 1)
		if pages, q.After = append(pages, string(page.Items[0].Plate)), page.Next; page.Next == "" {
			break
		}
	}
	want(t, "pages", pages, []string{"P077", "P177"})
}

func TestAnImportedCarThatStaffRenamedIsNotImportedAgain(t *testing.T) {
	b := newBooks(t)
	lists, file := ledger.NewRights(b.Ledger), b.csv("plate,entered_at\nA1,2026-03-01 05:30\n")
	got(lists.ImportCars(t.Context(), file))(t)
	id := got(lists.Inside(t.Context(), b.central))(t)[0].ID
	want(t, "due", b.stay(id).Due(b.now), 1500)

	b.deliver(b.fact(id, "A7", fact.Corrected{}))
	want(t, "plate", b.stay(id).Plate, "A7")
	want(t, "added by a repeat", got(lists.ImportCars(t.Context(), file))(t).Added, 0)
}

func TestAProvidersLotHasNoListsHere(t *testing.T) {
	b := newBooks(t)
	b.parkAtMall()
	lists, file := ledger.NewRights(b.Ledger), b.csv("plate\nA1\n")
	file.Lot = got(b.Lot(t.Context(), "mall"))(t)
	wantError(t, errorOf(lists.ImportBlocklist(t.Context(), file)), ledger.ErrConflict)
	wantError(t, lists.Block(t.Context(), file.Lot, rights.Block{Plate: "A1"}), ledger.ErrConflict)
}

// searchPasses has the plates of each pass that a text finds, read a pass to a page.
func (b *books) searchPasses(text string) (found []string) {
	for q := (ledger.Listing{Search: rights.Search{}.Containing(text), Limit: 1}); ; {
		page := got(ledger.NewRights(b.Ledger).Passes(b.t.Context(), b.central, q))(b.t)
		for _, p := range page.Items {
			found = append(found, fmt.Sprint(p.Plates))
		}
		if q.After = page.Next; page.Next == "" {
			return found
		}
	}
}

func TestASearchDecodesOnlyThePassesThatItMayFind(t *testing.T) {
	b := newBooks(t)
	got(ledger.NewRights(b.Ledger).ImportPasses(t.Context(), b.csv("plate,holder,valid_until\n京A12345,ÉMILE,never\nB1,R&D,never\nC1,张伟,never\n")))(t)
	got(b.DB().Exec(`INSERT INTO passes VALUES ('central', '0', '', $1, 0)`, []byte("not JSON")))(t)
	for text, plates := range map[string]string{"京a 123": "[京A12345]", "émile": "[京A12345]", "r&d": "[B1]", "伟": "[C1]"} {
		want(t, "passes found by "+text, b.searchPasses(text), []string{plates})
	}
}

func TestAPartThatWasReadBeforeAPauseLeavesALaterImportAlone(t *testing.T) {
	b := newBooks(t)
	lists := ledger.NewRights(b.Ledger)
	stage := func(p string) func() error {
		plan := got(rights.PlanPasses(b.csv("plate,valid_until\n"+p+",2027-01-01\n").File, nil, b.now))(t)
		return got(lists.StageAndRead(t.Context(), "central", plan.Steps))(t)
	}
	wake := stage("AB123")
	stage("CD456")
	must(t, wake())
	want(t, "the passes", b.platesOfPasses(), []string{"[AB123]", "[CD456]"})
}
