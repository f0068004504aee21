package ledger_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"

	accounts "github.com/boomgate/boomgate/cloud/internal/books"
	"github.com/boomgate/boomgate/cloud/internal/ledger"
	"github.com/boomgate/boomgate/cloud/internal/orders"
	"github.com/boomgate/boomgate/cloud/internal/privacy"
	"github.com/boomgate/boomgate/cloud/internal/rights"
	"github.com/boomgate/boomgate/internal/ids"
	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/pass"
	"github.com/boomgate/boomgate/internal/parking/plate"
	"github.com/boomgate/boomgate/internal/parking/policy"
	"github.com/boomgate/boomgate/sync/wire"
)

const forgotten = "ZK4821Q"

func (b *books) eraser() *ledger.Eraser { return ledger.NewEraser(ledger.NewRights(b.Ledger)) }

func (b *books) erase() privacy.Erasure {
	return got(b.eraser().Erase(b.t.Context(), "central", forgotten, "mei"))(b.t)
}

// resumed returns the latest erasure after another round.
func (b *books) resumed() privacy.Erasure {
	must(b.t, b.eraser().Resume(b.t.Context()))
	return got(b.Erasures(b.t.Context(), "central", firstPage))(b.t)[0]
}

func (b *books) personal(stay uuid.UUID, body fact.Body, who fact.Personal) fact.Fact {
	return got(fact.New(b.fact(stay, "", body).Header, body, who))(b.t)
}

func (b *books) freeVisit(p plate.Plate) []fact.Fact {
	entry := b.entry(p)
	b.pass(time.Minute)
	return []fact.Fact{entry, b.fact(entry.Stay, p, fact.Exited{Lane: "out", Reason: fact.ReasonFree})}
}

func (b *books) wholeFeed() (facts []fact.Fact, head wire.Position) {
	records, head, err := b.Feed(north).After(b.t.Context(), wire.Position{}, 1<<24)
	must(b.t, err)
	for _, record := range records {
		facts = append(facts, got(fact.Decode(record))(b.t))
	}
	return facts, head
}

// confirmErasures answers as the gate would.
func (b *books) confirmErasures() {
	facts, _ := b.wholeFeed()
	for _, f := range facts {
		if f.Body.Kind() == fact.KindErased {
			b.deliver(b.fact(uuid.Nil, "", fact.Wiped{Of: f.ID}))
		}
	}
}

// tablesHolding reads every cell of the database, so it also finds a copy in a table that is added later.
func (b *books) tablesHolding(texts ...string) (tables []string) {
	list := `SELECT name FROM sqlite_master WHERE type = 'table' ORDER BY name`
	if b.options.URL != "" {
		list = `SELECT tablename FROM pg_tables WHERE schemaname = 'public' ORDER BY tablename`
	}
	for _, table := range b.cells(list) {
		all := strings.Join(b.cells(`SELECT * FROM `+table), " ")
		if slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(all, text) }) {
			tables = append(tables, table)
		}
	}
	return tables
}

func (b *books) cells(query string) (cells []string) {
	rows := got(b.DB().Query(query))(b.t)
	defer rows.Close()
	for rows.Next() {
		var row []any
		for range got(rows.Columns())(b.t) {
			row = append(row, new([]byte))
		}
		must(b.t, rows.Scan(row...))
		for _, cell := range row {
			cells = append(cells, string(*cell.(*[]byte)))
		}
	}
	must(b.t, rows.Err())
	return cells
}

func (b *books) wantGone(texts ...string) {
	b.t.Helper()
	want(b.t, "tables that hold it", b.tablesHolding(texts...), nil)
	if b.options.URL != "" {
		return
	}
	for _, path := range got(filepath.Glob(filepath.Join(b.options.Dir, "*")))(b.t) {
		for _, text := range texts {
			want(b.t, "copies of "+text+" in "+path, bytes.Count(got(os.ReadFile(path))(b.t), []byte(text)), 0)
		}
	}
}

func (b *books) march() string {
	report := got(b.Books(b.t.Context(), []*policy.Policy{b.central}, accounts.Query{From: "2026-03-01", To: "2026-03-02"}))(b.t)
	return string(got(json.Marshal(report))(b.t))
}

// leaveTraces puts the plate everywhere that it can be, beside the plates OTHER1 and SHARER2.
func (b *books) leaveTraces() (paid uuid.UUID) {
	ctx, lists := b.t.Context(), ledger.NewRights(b.Ledger)
	got(b.PutDestination(ctx, ledger.Destination{Name: ledger.WebhookName("crm"), URL: "https://crm.invalid"}))(b.t)
	paid = b.park(forgotten)
	order := b.order(paid)
	got(b.BeginCheckout(ctx, order.ID, "test", orders.Trip{Title: "Parking for " + forgotten}))(b.t)
	b.settle(noticeFor(order))
	b.deliver(b.personal(paid, fact.Exited{Lane: "out", Reason: fact.ReasonPaid, Charged: 500}, fact.Personal{Plate: forgotten, Read: "zk-4821 q", Note: "in a hurry", By: "ana"}))

	misread := b.park(forgotten)
	b.deliver(b.fact(misread, "OTHER1", fact.Corrected{}),
		b.personal(misread, fact.Waiting{Lane: "out"}, fact.Personal{Plate: "OTHER1", Read: "zk-4821 q"}),
		b.personal(uuid.Nil, fact.Opened{Lane: "in", Reason: fact.ReasonStaff}, fact.Personal{Plate: "OTHER1", Note: "towing zk-4821 q"}),
		b.fact(uuid.Nil, forgotten, fact.Refused{Lane: "in", Reason: fact.ReasonBlocked}))
	must(b.t, b.Feed(north).Accept(ctx, []wire.Record{[]byte(`{"kind":"entered","personal":{"plate":"` + forgotten + `"}}`)}, nil))

	must(b.t, lists.Block(ctx, b.central, rights.Block{Plate: forgotten, Reason: "rude", Until: b.now.Add(time.Hour)}))
	got(lists.CreatePass(ctx, b.central, rights.Change{Plates: []plate.Plate{forgotten, "SHARER2"}, Holder: new("A firm"), Until: b.now.Add(time.Hour)}))(b.t)
	b.pass(2 * time.Hour)
	return paid
}

func TestAnErasureLeavesNoTraceAndTheBooksAsTheyWere(t *testing.T) {
	b := newBooks(t)
	for i := range 60 {
		b.deliver(slices.Concat(b.freeVisit(forgotten), b.freeVisit(plate.Plate(fmt.Sprint("ZK4821P", i))))...)
	}
	paid := b.leaveTraces()
	want(t, "tables that hold it", b.tablesHolding(forgotten), []string{"blocked", "checkouts", "deliveries", "facts", "pass_plates", "passes", "set_aside", "stays"})
	report := b.march()
	before, head := b.wholeFeed()

	e := b.erase()
	want(t, "the erasure", fmt.Sprint(e.State, e.By, e.Stays, e.Facts, e.Kept, e.Pending), fmt.Sprint(privacy.Waiting, "mei", 61, 6, []string{}, []string{"north"}))
	b.wantGone(forgotten, "zk-4821 q", "in a hurry", `"rude"`)
	want(t, "the books", b.march(), report)
	want(t, "the old head is in the feed", got(b.Feed(north).Holds(t.Context(), head))(t), true)
	want(t, "what was paid, and staff's name", []any{int(b.stay(paid).Paid), b.tablesHolding(`"ana"`)}, []any{500, []string{"facts"}})
	want(t, "the other plates", []any{b.platesOfPasses(), b.cells(`SELECT plate FROM stays WHERE state = 'inside'`)}, []any{[]string{"[SHARER2]"}, []string{"OTHER1"}})

	b.deliver(append(before, b.fact(paid, forgotten, fact.Opened{Lane: "out", Reason: fact.ReasonReadAgain}))...)
	b.wantGone(forgotten)
	b.confirmErasures()
	want(t, "the state", b.resumed().State, privacy.Done)
	want(t, "plates of requests", b.cells(`SELECT plate FROM erasures`), []string{""})
}

func TestAnExportHasEveryTraceAndNobodyElsesPlate(t *testing.T) {
	b := newBooks(t)
	paid := b.leaveTraces()
	data := got(ledger.NewRights(b.Ledger).PersonalData(t.Context(), "central", forgotten))(t)
	var kinds []fact.Kind
	for _, f := range data.Facts {
		kinds = append(kinds, f.Kind)
	}
	slices.Sort(kinds)
	want(t, "other facts", kinds, []fact.Kind{"blocked", "entered", "opened", "pass", "refused", "waiting"})
	s := data.Stays[0]
	want(t, "the stay", s.ID, paid)
	want(t, "counts", []int{len(data.Stays), len(s.Facts), len(s.Payments), len(s.Notices), len(s.Pictures), len(data.Passes), len(data.Blocklist), len(data.SetAside)}, []int{1, 3, 1, 1, 2, 1, 1, 1})
	text := string(got(json.Marshal(data))(t))
	for _, others := range []string{"OTHER1", "SHARER2", "A firm", `"ana"`, "towing"} {
		want(t, "it has "+others, strings.Contains(text, others), false)
	}
}

func TestWhatIsStillNeededIsKeptUntilItIsOver(t *testing.T) {
	b := newBooks(t)
	lists, debt := ledger.NewRights(b.Ledger), b.park(forgotten)
	b.deliver(b.fact(debt, forgotten, fact.Exited{Reason: fact.ReasonOffline, Charged: 500}))
	review := b.park(forgotten)
	b.deliver(b.fact(review, forgotten, fact.Exited{Reason: fact.ReasonMissed, Review: 9000}))
	leaving := b.park(forgotten)
	b.deliver(b.fact(leaving, forgotten, fact.Exited{Reason: fact.ReasonFree, Watched: true}))
	b.pass(time.Minute)
	inside := b.park(forgotten)
	held := got(lists.CreatePass(t.Context(), b.central, rights.Change{Plates: []plate.Plate{forgotten}, Holder: new("Li Wei"), Until: b.now.Add(time.Hour)}))(t)
	must(t, lists.Block(t.Context(), b.central, rights.Block{Plate: forgotten, Until: pass.Forever}))
	listed := []privacy.KeptRecord{{Reason: "blocked"}, {Reason: "pass", Pass: held.ID}}
	want(t, "kept", b.erase().Kept, append(listed,
		[]privacy.KeptRecord{{Reason: "debt", Stay: debt}, {Reason: "review", Stay: review}, {Reason: "leaving", Stay: leaving}, {Reason: "inside", Stay: inside}}...))
	b.confirmErasures()
	want(t, "the state", b.resumed().State, privacy.Waiting)

	b.settle(noticeFor(b.order(debt)))
	b.deliver(b.fact(review, forgotten, fact.Reviewed{}), b.fact(inside, forgotten, fact.Exited{Reason: fact.ReasonPass}))
	b.pass(2 * time.Hour)
	e := b.resumed()
	want(t, "stays erased, and what is kept", []any{e.Stays, e.Kept}, []any{4, listed})
	must(t, lists.Unblock(t.Context(), b.central, forgotten))
	want(t, "kept", b.erase().Kept, nil)
	b.wantGone(forgotten, "Li Wei")
}

func TestAnErasureSurvivesACrashAndTakesInWhatAnOfflineGateBrings(t *testing.T) {
	b := newBooks(t)
	for range 60 {
		b.deliver(b.freeVisit(forgotten)...)
	}
	unsent := b.freeVisit(forgotten)
	ctx, crash := context.WithCancel(t.Context())
	b.Watch(func(changes ledger.Changes) {
		if len(changes.Facts) > 0 {
			crash()
		}
	})
	wantError(t, errorOf(b.eraser().Erase(ctx, "central", forgotten, "mei")), context.Canceled)
	b.reopen()
	want(t, "the state", got(b.Erasures(t.Context(), "central", firstPage))(t)[0].State, privacy.Working)
	want(t, "stays erased", b.resumed().Stays, 60)

	b.deliver(unsent...)
	b.confirmErasures()
	e := b.resumed()
	want(t, "stays erased, and gates pending", []any{e.Stays, e.Pending}, []any{61, []string{"north"}})
	b.confirmErasures()
	want(t, "the state", b.resumed().State, privacy.Done)
	b.wantGone(forgotten)

	later := b.freeVisit(forgotten)
	b.deliver(later...)
	b.resumed()
	want(t, "the plate of a later visit", b.stay(later[0].Stay).Plate, forgotten)
}

func TestARestoredLedgerErasesAgainWhateverOrderItsFactsReturnIn(t *testing.T) {
	b := newBooks(t)
	b.leaveTraces()
	originals, _ := b.wholeFeed()
	b.erase()
	blanked, _ := b.wholeFeed()
	key := b.cells(`SELECT value FROM settings WHERE name = 'seal'`)[0]
	for name, facts := range map[string][]fact.Fact{
		"erasure last": slices.Concat(originals, blanked), "erasure first": slices.Concat(blanked[len(originals):], originals), "only blanked": blanked,
	} {
		t.Run(name, func(t *testing.T) {
			restored := newBooks(t)
			got(restored.DB().Exec(`UPDATE settings SET value = $1 WHERE name = 'seal'`, []byte(key)))(t)
			restored.reopen()
			restored.deliver(facts...)
			want(t, "stays erased, and records set aside", []int{restored.resumed().Stays, restored.count("set_aside")}, []int{1, 0})
			restored.wantGone(forgotten)
			want(t, "marks, from which a plate could be guessed", strings.Count(strings.Join(restored.cells(`SELECT record FROM facts`), ""), `"mark"`), 1)
			want(t, "passes", restored.platesOfPasses(), []string{"[SHARER2]"})
		})
	}
}

func TestAGateCannotErase(t *testing.T) {
	b := newBooks(t)
	id := b.park(forgotten)
	b.deliver(b.fact(uuid.Nil, "", fact.Erased{Erasure: ids.New(), Stays: []uuid.UUID{id}}))
	want(t, "the plate, and records set aside", []any{string(b.stay(id).Plate), b.count("set_aside")}, []any{forgotten, 1})
}

func TestPlatesExpireByRunningTimeAlone(t *testing.T) {
	b := newBooks(t)
	days := func(n int, wanted ...string) {
		t.Helper()
		must(t, b.Age(t.Context(), time.Duration(n)*24*time.Hour))
		must(t, b.Expire(t.Context()))
		want(t, "plates", b.cells(`SELECT plate FROM stays WHERE plate <> '' ORDER BY plate`), wanted)
	}
	keep := func(version, days int) {
		got(b.DB().Exec(`UPDATE lots SET file = $1`, b.lotFile("central", version, fmt.Sprintf("retention.plate_days = %d\n%s", days, hourly)).Text))(t)
	}
	b.deliver(append(b.freeVisit(forgotten), b.fact(uuid.Nil, forgotten, fact.Refused{}))...)
	b.park("INSIDE")
	debt := b.park("OWES")
	b.deliver(b.fact(debt, "OWES", fact.Exited{Reason: fact.ReasonOffline, Charged: 500}))
	report := b.march()
	days(0, "INSIDE", "OWES", forgotten)
	days(20, "INSIDE", "OWES", forgotten)

	keep(2, 21)
	b.now = b.now.AddDate(5, 0, 0)
	days(0, "INSIDE", "OWES", forgotten)
	b.now = b.now.AddDate(-5, 0, 0)
	keep(3, 10)
	days(0, "INSIDE", "OWES")
	days(4, "OWES")
	want(t, "the books", b.march(), report)
	must(t, b.Scrub(t.Context()))
	b.wantGone(forgotten)

	b.settle(noticeFor(b.order(debt)))
	days(0, "OWES")
	keep(4, 30)
	days(29, "OWES")
	days(1)
}

func TestSearchesForPlatesTakeTurns(t *testing.T) {
	b := newBooks(t)
	b.park(forgotten)
	lists := ledger.NewRights(b.Ledger)
	b.Finding() <- struct{}{}
	impatient, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
	defer cancel()
	want(t, "whether an export reads out of turn", errorOf(lists.PersonalData(impatient, north.Lot, forgotten)) == nil, false)
	<-b.Finding()
	want(t, "stays", len(got(lists.PersonalData(t.Context(), north.Lot, forgotten))(t).Stays), 1)
	want(t, "turns still held", len(b.Finding()), 0)
}
