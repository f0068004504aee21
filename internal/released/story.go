package released

import (
	"fmt"
	"time"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/money"
	"github.com/boomgate/boomgate/internal/parking/pass"
	"github.com/boomgate/boomgate/internal/parking/plate"
	"github.com/boomgate/boomgate/internal/parking/policy"
	"github.com/boomgate/boomgate/sync/wire"
)

// LotFile is the story's.
const LotFile = `lot = "central"
version = 1
currency = "CNY"
time_zone = "Asia/Shanghai"
capacity = 100

[[validation]]
id = "cafe"
time = "1h"
quota = 10

[[tariff]]
steps = [{ every = "1h", price = "5.00" }]
`

// Story is the hours before Written at gate "north" of lot "central". It has every kind of fact, and sets every field.
type Story struct {
	Lot   *policy.Policy
	Facts []fact.Fact
	// Stays are those that have an entry.
	Stays []uuid.UUID

	key fact.Key
	now time.Time
	ids int
}

// car is whom facts are about.
type car struct {
	stay uuid.UUID
	fact.Personal
}

// NewStory seals the cloud's facts with a key.
func NewStory(key fact.Key) *Story {
	s := &Story{Lot: Must(policy.Parse("lot.toml", []byte(LotFile))), key: key, now: Written.Add(-150 * time.Minute)}
	s.atGate(car{}, fact.Tariff{Rules: s.Lot.Rules})
	shift := s.atGate(byStaff(car{}), fact.ShiftOpened{Float: 20000, Currency: "CNY"})
	holder := s.rights()
	s.payments()
	s.mistakes(holder)
	s.lanes()
	s.erasure()
	s.atGate(byStaff(car{}), fact.ShiftClosed{Shift: shift, Counted: 20900})
	s.atGate(byStaff(car{}), fact.ShiftOpened{Float: 10000, Currency: "CNY"})
	for i := range 6 {
		s.enter(plate.Plate(fmt.Sprint("IN", 100+i)))
	}
	return s
}

func (s *Story) newID() uuid.UUID {
	s.ids++
	return uuid.MustParse(fmt.Sprintf("%08x-%04x-7000-8000-%012x", s.now.UnixMilli()>>16, s.now.UnixMilli()&0xffff, s.ids))
}

func (s *Story) header(about car) fact.Header {
	s.now = s.now.Add(time.Minute)
	return fact.Header{ID: s.newID(), Lot: s.Lot.ID, Stay: about.stay, At: s.now, ClockTrusted: true}
}

func (s *Story) atGate(about car, body fact.Body) uuid.UUID {
	header := s.header(about)
	header.Gate = "north"
	s.Facts = append(s.Facts, Must(fact.New(header, body, about.Personal)))
	return header.ID
}

func (s *Story) inCloud(about car, body fact.Body) uuid.UUID {
	header := s.header(about)
	header.ID = s.key.Reserve(header.ID)
	s.Facts = append(s.Facts, Must(s.key.Seal(Must(fact.New(header, body, about.Personal)))))
	return header.ID
}

func byStaff(about car) car {
	about.By, about.Note = "王芳", `said "<sorry>" & left`
	return about
}

func (s *Story) newCar(p plate.Plate) car { return car{s.newID(), fact.Personal{Plate: p}} }

func (s *Story) entry() fact.Entered {
	return fact.Entered{Lane: "in", Tariff: s.Lot.Hash, Currency: "CNY", StaleAfter: s.Lot.StaleAfter}
}

func (s *Story) enterAs(p plate.Plate, entry fact.Entered) (car, uuid.UUID) {
	c := s.newCar(p)
	s.Stays = append(s.Stays, c.stay)
	return c, s.atGate(c, entry)
}

func (s *Story) enter(p plate.Plate) car {
	c, _ := s.enterAs(p, s.entry())
	return c
}

func (s *Story) paid(reference string, method fact.Method) fact.Paid {
	return fact.Paid{Reference: reference, Method: method, Amount: 500, Currency: "CNY", LeaveBy: s.now.Add(15 * time.Minute)}
}

func (s *Story) rights() pass.Terms {
	terms := pass.Terms{
		ID: s.newID(), Revision: 1, Spaces: 1, Swap: 15 * time.Minute, Periods: []pass.Span{{From: pass.Dawn, Until: Written.AddDate(0, 1, 0)}},
		Hours: []config.Stretch{{Days: 0x1f, From: 7 * 60, To: 13 * 60}}, TimeZone: "Asia/Shanghai",
	}
	s.inCloud(car{Personal: fact.Personal{Plates: []plate.Plate{"PASS1", "PASS2"}, Holder: "Flat 7"}}, fact.Pass{Terms: terms})
	s.enter("PASS1")

	banned := car{Personal: fact.Personal{Plate: "BAN1", Note: "unpaid debts"}}
	s.inCloud(banned, fact.Blocked{Revision: 1, Until: pass.Forever})
	s.atGate(banned, fact.Refused{Lane: "in", Reason: fact.ReasonBlocked})

	bay := pass.BayTerms{
		Booking: s.newID(), Slot: s.newID(), Zone: "Stadium", Name: "A1", Early: 3 * time.Hour, Revision: 1,
		Span: pass.Span{From: Written, Until: Written.Add(8 * time.Hour)},
	}
	sale := fact.Sale{
		Zone: "stadium", SlotName: "Cup final", Bays: []fact.SoldBay{{Row: "A", Number: 1, Kind: "standard", Price: 3000}}, Currency: "CNY", Tax: 170,
		Order: "order1", Notice: "pay-1", Paid: 3000, Checkout: "test",
	}
	s.inCloud(car{Personal: fact.Personal{Plate: "BAY1"}}, fact.Booked{BayTerms: bay, Sale: &sale})
	s.enter("BAY1")
	bay.Booking, bay.Name, bay.Revision, bay.Withdrawn = s.newID(), "A2", 2, s.now
	s.inCloud(car{Personal: fact.Personal{Plate: "BAY2"}}, fact.Booked{BayTerms: bay})
	return terms
}

func (s *Story) payments() {
	watched := s.entry()
	watched.Watched = true
	online, entry := s.enterAs("京A12345", watched)
	s.atGate(online, fact.Passed{Lane: "in", Of: entry})
	s.atGate(online, fact.Waiting{Lane: "out", Due: 500})
	flag := s.paid("notice:pay-2", fact.Online)
	flag.Tax, flag.TaxName, flag.Order, flag.Checkout, flag.Notice = 28, "VAT", "order2", "test", "pay-2"
	s.inCloud(online, flag)
	s.atGate(online, fact.Exited{Lane: "out", Reason: fact.ReasonPaid, Charged: 500, Watched: true, Unseen: true})
	s.inCloud(online, fact.Refunded{Reference: "refund:1", Payment: flag.Reference, Amount: 200})

	twice := s.enter("TWICE1")
	s.atGate(byStaff(twice), s.paid("cash:1", fact.Cash))
	s.atGate(twice, s.paid("station:hall:1", fact.StationCard))
	s.atGate(byStaff(twice), fact.Extended{LeaveBy: s.now.Add(time.Hour)})
	s.atGate(twice, fact.Exited{Lane: "out", Reason: fact.ReasonPaid, Charged: 500})

	debtor := s.enter("CODE1")
	s.atGate(debtor, s.paid("code:north:forged", fact.PayCode))
	s.atGate(debtor, fact.Exited{Lane: "out", Reason: fact.ReasonPaid, Charged: 500})
	s.inCloud(debtor, fact.Disowned{Reference: "code:north:forged"})

	shopper := s.enter("SHOP1")
	s.atGate(shopper, fact.Validated{Offer: "cafe", Name: "Cafe", Time: time.Hour})
	s.atGate(shopper, fact.Validated{Offer: "cinema", Name: "Cinema", Percent: 25_000})
	s.atGate(shopper, fact.Validated{Offer: "grocer", Name: "Grocer", Amount: 100})
	s.atGate(byStaff(shopper), fact.Waived{Amount: 50, Currency: "CNY", LeaveBy: s.now.Add(15 * time.Minute)})
}

func (s *Story) mistakes(holder pass.Terms) {
	misread, _ := s.enterAs("M1SREAD", s.entry())
	misread.Plate, misread.Read = "MISREAD", "mis-read"
	s.atGate(byStaff(misread), fact.Corrected{ByStaff: true})
	s.atGate(byStaff(misread), fact.Undone{Of: s.atGate(misread, fact.Exited{Lane: "out", Reason: fact.ReasonFree, Match: fact.MatchNear})})
	s.atGate(misread, fact.BackedOut{Lane: "out", Voids: s.atGate(misread, fact.Exited{Lane: "out", Reason: fact.ReasonOffline, Charged: 500})})

	missed := s.enter("AGAIN1")
	s.atGate(missed, fact.Exited{Reason: fact.ReasonMissed, Review: 9000})
	again := s.entry()
	again.Replaces, again.SortsAt = missed.stay, s.now.Add(2*time.Minute)
	s.enterAs("AGAIN1", again)
	s.atGate(byStaff(missed), fact.Reviewed{Charged: 1500})

	joined, half := s.enter("HALF1"), s.newCar("HALF1")
	s.atGate(half, fact.Exited{Lane: "out", Reason: fact.ReasonNoEntry, NoEntry: true})
	s.atGate(half, fact.Joined{To: joined.stay})
	s.atGate(joined, fact.Exited{Lane: "out", Reason: fact.ReasonNoEntry, Waived: 500, JoinedFrom: half.stay})
	s.atGate(s.newCar("HALF2"), fact.Exited{Lane: "out", Reason: fact.ReasonNoEntry, NoEntry: true})

	rebilled := s.enter("PASS2")
	exit := s.atGate(byStaff(rebilled), fact.Exited{
		Lane: "out", Reason: fact.ReasonStaff, Charged: 300, Waived: 100, Waivers: 100, Command: s.newID(), Rights: fact.Rights{Discounted: 100, Validations: 1},
	})
	s.inCloud(rebilled, fact.Rebilled{Of: exit, Charged: 100, Waived: 50, Rights: fact.Rights{
		Covered: 250, Discounted: 100, Pass: holder.ID, Revision: holder.Revision, Validations: 1, Bookings: 1, Retimings: 1,
	}})

	flat, backdated, imported, elsewhere := s.entry(), s.entry(), s.entry(), s.entry()
	flat.Flat, backdated.Since, imported.Imported = new(money.Amount(2000)), Written.Add(-26*time.Hour), true
	elsewhere.Provider, elsewhere.ProviderStay = "acme", "v1"
	s.enterAs("FLAT1", flat)
	s.enterAs("EARLY1", backdated)
	s.enterAs("OLD1", imported)
	s.enterAs("ACME1", elsewhere)

	late := s.enter("CLOCK1")
	back := fact.Move{From: s.now, To: s.now.Add(-time.Hour)}
	s.atGate(late, fact.Retimed{Entry: back, Waiting: back, Leave: back, Exit: back, Doubt: true})
}

func (s *Story) lanes() {
	staff := byStaff(car{})
	s.atGate(car{}, fact.Help{Lane: "out"})
	s.atGate(staff, fact.Acknowledged{Lane: "out"})
	s.atGate(staff, fact.Acknowledged{Rebuild: s.newID()})
	s.atGate(byStaff(car{Personal: fact.Personal{Plate: "WHO1"}}), fact.Identified{Lane: "out"})
	s.atGate(staff, fact.Opened{Lane: "out", Reason: fact.ReasonStaff, Command: s.newID()})
	s.atGate(staff, fact.Held{Lane: "out", Until: s.now.Add(5 * time.Minute)})
	s.atGate(car{}, fact.Crossed{Lane: "out", WrongWay: true, Held: true})
	s.atGate(car{}, fact.Fire{Active: true})
	s.atGate(car{}, fact.Fire{})
	s.atGate(staff, fact.Counted{Cars: 30, Before: Written.AddDate(0, 0, -7), Extra: 2})
	s.atGate(car{}, fact.Gap{From: s.now, Until: s.now.Add(time.Minute), Length: time.Minute, Sure: true, Clean: true, Rebooted: true})
}

func (s *Story) erasure() {
	gone, bystander := s.enter("GONE1"), byStaff(s.newCar("NEAR1"))
	s.atGate(gone, fact.Exited{Lane: "out", Reason: fact.ReasonFree})
	refused := s.atGate(car{Personal: gone.Personal}, fact.Refused{Lane: "in", Reason: fact.ReasonPassback})
	remark := s.atGate(bystander, s.entry())
	s.atGate(car{}, fact.Wiped{Of: s.inCloud(car{}, fact.Erased{
		Erasure: s.newID(), Stays: []uuid.UUID{gone.stay}, Facts: []fact.Ref{{ID: refused}}, Remarks: []fact.Ref{{ID: remark, Stay: bystander.stay}},
	})})
}

// Status sets every field.
func Status(at time.Time) wire.GateStatus {
	return wire.GateStatus{
		Gate: "north", Online: true, Lot: "central", ConfigVersion: 1, ConfigError: "version: is required", Unsent: 2, Via: "south",
		Neighbours: []wire.NeighbourStatus{{Gate: "south", Address: "south.invalid:7443", Connected: true, Unsent: 3}},
		Inside:     14, Occupied: 16, Free: new(83), Booked: 1, Passes: 1,
		Alarms:  []wire.Alarm{{Code: "camera", Subject: "in", Severity: "critical", Text: "The camera is unplugged."}},
		Version: "1.0.0", Run: "K7Q", Time: at, ClockTrusted: true, DiskFree: 5e9, DiskSize: 8e9,
	}
}
