package fact_test

import (
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/uuid"

	"github.com/boomgate/boomgate/internal/parking/fact"
)

const (
	id     = "01900000-0000-7000-8000-000000000001"
	stayID = "01900000-0000-7000-8000-000000000002"
	// Stores hold these bytes for good, so every later version must read them.
	paidRecord = `{"id":"` + id + `","lot":"central","stay":"` + stayID + `","at":"2026-03-01T08:00:00Z","gate":"north","clock_trusted":true,` +
		`"kind":"paid","body":{"reference":"r1","method":"online","amount":500,"currency":"CNY","leave_by":"2026-03-01T08:15:00Z"},` +
		`"personal":{"plate":"京A12345"}}`
)

var (
	at     = time.Date(2026, 3, 1, 8, 0, 0, 0, time.UTC)
	header = fact.Header{ID: uuid.MustParse(id), Lot: "central", Stay: uuid.MustParse(stayID), At: at, Gate: "north", ClockTrusted: true}
	paid   = fact.Paid{Reference: "r1", Method: fact.Online, Amount: 500, Currency: "CNY", LeaveBy: at.Add(15 * time.Minute)}
)

// edited decodes a record in which one text has been replaced.
func edited(t *testing.T, record, from, to string) (fact.Fact, error) {
	t.Helper()
	if !strings.Contains(record, from) {
		t.Fatalf("no %s in %s", from, record)
	}
	return fact.Decode([]byte(strings.Replace(record, from, to, 1)))
}

func TestEveryKindSurvivesItsRecord(t *testing.T) {
	for _, body := range []fact.Body{
		fact.Tariff{Rules: []byte(`{"a":1}`)}, fact.Entered{Lane: "in", Tariff: "abc", Currency: "CNY"}, fact.Waiting{Lane: "out", Due: 5},
		fact.BackedOut{Lane: "out"}, paid, fact.Joined{To: header.ID}, fact.Opened{Lane: "in", Reason: fact.ReasonStaff},
		fact.Exited{Lane: "out", Reason: fact.ReasonStaff, Charged: 1, Waived: 2, Unseen: true, NoEntry: true}, fact.Refused{Lane: "in", Reason: fact.ReasonBlocked},
	} {
		personal := fact.Personal{Plate: "A1", Read: "a-1", Note: "<b>\"&\n"}
		made, err := fact.New(header, body, personal)
		if err != nil {
			t.Fatal(err)
		}
		got, err := fact.Decode(made.Record())
		if err != nil || got.Header != header || !reflect.DeepEqual(got.Personal, personal) || !cmp.Equal(got.Body, body) {
			t.Errorf("%s came back as %+v, %v", made.Record(), got.Body, err)
		}
		if want := body.Kind() == fact.KindPaid || body.Kind() == fact.KindWaiting; got.Urgent() != want {
			t.Errorf("%s: urgent is %v", body.Kind(), got.Urgent())
		}
	}
}

func TestTheStoredForm(t *testing.T) {
	local := header
	local.At = at.In(time.FixedZone("", 8*3600))
	if f, err := fact.New(local, paid, fact.Personal{Plate: "京A12345"}); err != nil || string(f.Record()) != paidRecord {
		t.Errorf("got %s, %v", f.Record(), err)
	}
}

func TestWhatALaterVersionAddsIsKept(t *testing.T) {
	for _, test := range []struct {
		from, to string
		want     fact.Body
	}{
		{`"kind":"paid"`, `"kind":"teleported"`, fact.Unknown{Name: "teleported"}},
		{`"kind":`, `"shift":7,"kind":`, paid},
		{`"amount":`, `"tip":{"rate":6},"amount":`, paid},
	} {
		f, err := edited(t, paidRecord, test.from, test.to)
		if err != nil || !cmp.Equal(f.Body, test.want) || !strings.Contains(string(f.Record()), test.to) {
			t.Errorf("with %s: got %+v, %v", test.to, f.Body, err)
		}
	}
}

func TestUnusableRecords(t *testing.T) {
	for _, test := range []struct{ from, to, want string }{
		{paidRecord, "null", "no id"},
		{paidRecord, "[]", "malformed"},
		{"京", "\xff", "not UTF-8"},
		{id, uuid.Nil.String(), "no id"},
		{stayID, uuid.Nil.String(), "names no stay"},
		{"2026-03-01T08:00", "1969-03-01T08:00", "its time"},
		{"2026-03-01T08:00", "2262-05-01T08:00", "its time"},
		{"2026-03-01T08:15", "9999-03-01T08:15", "leave_by"},
		{`"paid"`, `""`, "its kind"},
		{"north", "no/rth", "its gate"},
		{"京A12345", `A\u00001`, "its plate"},
		{"京A12345", strings.Repeat("A", 25), "its plate"},
		{`"r1"`, `""`, "no reference"},
		{":500", ":-1", "its amount"},
		{":500", ":1000000000000001", "its amount"},
		{":500", ":5.5", "its body is malformed"},
		{"r1", strings.Repeat("r", fact.MaxSize), "over the limit of 64 KiB"},
	} {
		if _, err := edited(t, paidRecord, test.from, test.to); err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("with %.40s: got %v, want %q", test.to, err, test.want)
		}
	}
}

func TestCheckLot(t *testing.T) {
	for lots, refused := range map[[2]string]bool{{"a", "a"}: false, {"", "a"}: false, {"a", ""}: false, {"a", "b"}: true} {
		if err := (fact.Fact{Header: fact.Header{Lot: lots[0]}}).CheckLot(lots[1]); (err != nil) != refused {
			t.Errorf("a fact of %q in %q: %v", lots[0], lots[1], err)
		}
	}
}

func TestTheSealCoversAllButPersonalData(t *testing.T) {
	key := fact.Key("ours")
	unsealed, _ := fact.Decode([]byte(paidRecord))
	sealed, err := key.Seal(unsealed)
	if err != nil {
		t.Fatal(err)
	}
	if key.Check(unsealed) == nil || fact.Key("theirs").Check(sealed) == nil {
		t.Error("an online payment passed without the right seal")
	}
	for _, test := range []struct {
		from, to string
		holds    bool
	}{
		{"central", "central", true}, {"京A12345", "", true}, {"online", "cash", true},
		{id, stayID, false}, {stayID, id, false}, {"central", "other", false}, {"north", "south", false},
		{"T08:00", "T09:00", false}, {"T08:15", "T09:15", false}, {":500", ":900", false}, {`"r1"`, `"r2"`, false},
	} {
		f, err := edited(t, string(sealed.Record()), test.from, test.to)
		if err != nil || (key.Check(f) == nil) != test.holds {
			t.Errorf("with %q for %q: %v, %v", test.to, test.from, err, key.Check(f))
		}
	}
}
