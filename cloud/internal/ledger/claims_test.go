package ledger_test

import (
	"bytes"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/cloud/internal/ledger"
	"github.com/boomgate/boomgate/cloud/internal/rights"
	"github.com/boomgate/boomgate/internal/ids"
	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/plate"
	"github.com/boomgate/boomgate/internal/parking/stay"
	"github.com/boomgate/boomgate/sync/wire"
)

// wantWithheld checks that a record of north's is set aside, and is not in the feed that its neighbours read.
func (b *books) wantWithheld(reason string, record wire.Record) {
	b.t.Helper()
	_, head := b.after(wire.Position{}, 1<<20)
	must(b.t, b.Feed(north).Accept(b.t.Context(), []wire.Record{record}, nil))
	passedOn, _ := b.after(head, 1<<20)
	asides := got(b.Asides(b.t.Context(), firstPage))(b.t)
	if len(passedOn) != 0 || len(asides) != 1 || !strings.Contains(asides[0].Reason, reason) {
		b.t.Fatalf("%s\nwas passed on as %s, and set aside as %+v", record, passedOn, asides)
	}
	must(b.t, b.Dismiss(b.t.Context(), asides[0].Key))
}

// forget plays a restore from before the feed's last fact, which it returns.
func (b *books) forget() fact.Fact {
	records, head := b.after(wire.Position{}, 1<<20)
	got(b.DB().Exec(`DELETE FROM facts WHERE lot = $1 AND n = $2`, north.Lot, int64(head.N)))(b.t)
	return got(fact.Decode(records[len(records)-1]))(b.t)
}

func TestAGateCannotForgeOrDisplaceAnOnlinePayment(t *testing.T) {
	b := newBooks(t)
	id := b.park("AB123")
	notice := noticeFor(b.order(id))
	paid := fact.Paid{Reference: notice.Reference(), Method: fact.Online, Currency: "CNY", LeaveBy: b.now.Add(1000 * time.Hour)}
	b.wantWithheld("seal", b.fact(id, "AB123", paid).Record())
	paid.Method = fact.Cash
	b.wantWithheld("reference of an online payment", b.fact(id, "AB123", paid).Record())

	b.settle(notice)
	genuine := b.forget()
	b.wantWithheld("seal", bytes.Replace(genuine.Record(), []byte(id.String()), []byte(b.park("CD456").String()), 1))
	b.wantWithheld("an id of the cloud's", got(fact.New(genuine.Header, fact.Waiting{}, fact.Personal{}))(t).Record())
	b.deliver(genuine, b.fact(id, "AB123", fact.Undone{Of: genuine.ID}), b.fact(id, "AB123", fact.BackedOut{Voids: genuine.ID}))
	want(t, "paid", b.stay(id).Paid, 500)
}

func TestAGateCannotForgeAPassOrGiveOneToAnotherCar(t *testing.T) {
	b, ctx := newBooks(t), t.Context()
	desk := ledger.NewRights(b.Ledger)
	got(desk.CreatePass(ctx, b.central, rights.Change{Plates: []plate.Plate{"AB123"}, Holder: new("Ann"), Until: b.now.Add(48 * time.Hour)}))(t)
	pass := b.forget()
	must(t, desk.Block(ctx, b.central, rights.Block{Plate: "AB123", Until: b.now.Add(time.Hour)}))
	block := b.forget()

	for _, genuine := range []fact.Fact{pass, block} {
		header := genuine.Header
		header.ID = ids.New()
		b.wantWithheld("seal", got(fact.New(header, genuine.Body, genuine.Personal))(t).Record())
		b.wantWithheld("not those that this cloud sealed", bytes.ReplaceAll(genuine.Record(), []byte("AB123"), []byte("ZZ999")))
		if blank := got(genuine.Blank(fact.Wholly))(t); blank.Personal.Mark != "" {
			t.Error("an erased plate could be guessed from its mark")
		}
	}
	b.deliver(pass, got(block.Blank(fact.Wholly))(t))
	want(t, "set aside", len(got(b.Asides(ctx, firstPage))(t)), 0)
	want(t, "the pass", got(desk.Pass(ctx, b.central, "AB123"))(t).Plates, []plate.Plate{"AB123"})
	b.wantWithheld("seal", b.fact(uuid.Nil, "", fact.Erased{Erasure: ids.New(), Stays: []uuid.UUID{ids.New()}}).Record())
}

func TestAGateCannotTouchAnotherLot(t *testing.T) {
	b, ctx := newBooks(t), t.Context()
	harbour, south := b.lotFile("harbour", 1, strings.Replace(hourly, "5.00", "9.00", 1)), ledger.Gate{ID: "south", Lot: "harbour"}
	must(t, b.PutLot(ctx, harbour))
	must(t, b.Register(ctx, south))
	from := func(gate ledger.Gate, id, stay uuid.UUID, body fact.Body) fact.Fact {
		return got(fact.New(fact.Header{ID: id, Stay: stay, At: b.now, Gate: gate.ID}, body, fact.Personal{Plate: "CD456"}))(t)
	}
	tariff, entry := from(south, ids.New(), uuid.Nil, fact.Tariff{Rules: harbour.Rules}), from(south, ids.New(), ids.New(), fact.Entered{Tariff: harbour.Hash, Currency: "CNY"})

	// An id is claimed only within its own lot, and a tariff is filed under the hash of what it says.
	b.deliver(from(north, tariff.ID, uuid.Nil, fact.Tariff{Rules: b.central.Rules}), from(north, entry.ID, ids.New(), fact.Entered{Tariff: harbour.Hash}))
	must(t, b.Feed(south).Accept(ctx, []wire.Record{tariff.Record(), entry.Record()}, nil))

	for _, f := range []fact.Fact{
		from(north, ids.New(), entry.Stay, fact.Exited{}),
		from(north, ids.New(), entry.Stay, tariff.Body),
		from(north, ids.New(), ids.New(), fact.Entered{Replaces: entry.Stay}),
		from(north, ids.New(), ids.New(), fact.Joined{To: entry.Stay}),
		from(north, ids.New(), uuid.NewSHA1(uuid.Nil, []byte("a provider's next visit")), fact.Entered{}),
		from(south, ids.New(), ids.New(), fact.Entered{}),
	} {
		b.wantWithheld("another lot", f.Record())
	}
	b.pass(time.Minute)
	want(t, "the other lot's car", b.stay(entry.Stay).State(), stay.Inside)
	want(t, "its fee", b.order(entry.Stay).Amount, 900)
	read, _ := b.after(wire.Position{}, 1<<20)
	want(t, "whether north reads of it", slices.ContainsFunc(read, func(r wire.Record) bool { return bytes.Contains(r, []byte(entry.Stay.String())) }), false)
}
