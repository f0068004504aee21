package simulation

import (
	"context"
	"fmt"
	"net/http"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/boomgate/boomgate/internal/lotauthority"
)

const (
	lotID = "central"
	// stormLasts is how long faults keep beginning.
	stormLasts = 150 * time.Second
	// mendsWithin is how long a fact may take over links that work: a reconnection, and a greeting or two on each hop.
	mendsWithin = 20 * time.Second
)

// opening is when every run starts. Virtual time begins in 2000, which is no date for a healthy clock.
var opening = time.Date(2030, 3, 1, 2, 0, 0, 0, time.UTC)

// check names one of the things that must hold.
type check string

const (
	paidCarHeld      check = "paid car held"
	flagLate         check = "paid flag late"
	carKeptOut       check = "car kept out"
	wrongFee         check = "wrong fee"
	wordNotKept      check = "acknowledged but not stored"
	factLost         check = "fact lost"
	storesDiffer     check = "stores differ"
	wrongStay        check = "wrong stay"
	wrongMoney       check = "wrong money"
	pulseUnasked     check = "pulse for no car"
	pulseUnrecorded  check = "pulse with no record"
	pulseUnjustified check = "pulse for a false reason"
	programFailed    check = "program failed"
)

// event is something that is counted, to show what the seeds have covered.
type event string

const (
	carVisit      event = "car"
	phonePayment  event = "payment by phone"
	cashPayment   event = "payment in cash"
	noticeRepeat  event = "repeated notice"
	flagAtArm     event = "opening for a payment made at the arm"
	messageLost   event = "lost message"
	messageRepeat event = "repeated message"
	uplinkCut     event = "cut uplink"
	lanCut        event = "cut LAN"
	gateCrash     event = "crash of a gate"
	cloudCrash    event = "crash of the cloud"
	gateRestore   event = "restore of a gate"
	cloudRestore  event = "restore of the cloud"
	clockJump     event = "clock jump"
	lostClock     event = "boot in 1970"
	lawfulLoss    event = "fact that a restore left on no disk"
)

var essential = []event{
	carVisit, phonePayment, cashPayment, noticeRepeat, flagAtArm, messageLost, messageRepeat, uplinkCut, lanCut,
	gateCrash, cloudCrash, gateRestore, cloudRestore, clockJump, lostClock,
}

// world is one seed's run.
type world struct {
	t    *testing.T
	seed uint64
	dir  string
	// releases says that an offline gate lets unpaid cars go, and hasLAN that the gates reach each other.
	releases, hasLAN bool

	// authority makes the certificates for the LAN.
	authority *lotauthority.Folder

	cloud *node
	gates []*node
	cars  []*car
	// actors are the drivers, the payment system and the faults. programs are the product's.
	actors, programs sync.WaitGroup

	// mu guards all that changes in the world, its nodes and its cars. It is never held while time passes.
	mu       sync.Mutex
	retained map[string][]byte
	// decoded has each fact that has been found on a disk, by its text.
	decoded  map[string]record
	witness  witness
	trace    []string
	breaches []string
	brokeAt  time.Time
	counts   map[event]int
}

func newWorld(t *testing.T, seed uint64, dir string) *world {
	d := newDice(seed, "world")
	w := &world{
		t: t, seed: seed, dir: dir, releases: d.chance(0.5), hasLAN: d.chance(0.5),
		retained: map[string][]byte{}, decoded: map[string]record{}, witness: newWitness(), counts: map[event]int{},
	}
	w.cloud = w.newNode("cloud")
	for _, name := range []string{"north", "south", "west"} {
		w.gates = append(w.gates, w.newGate(name))
	}
	for i := range carsPerRun {
		w.cars = append(w.cars, w.newCar(i))
	}
	return w
}

func (w *world) nodes() []*node { return append([]*node{w.cloud}, w.gates...) }

func (w *world) run() {
	time.Sleep(time.Until(opening))
	w.locked(func() { w.note("lot", "offline gates release: %t; LAN: %t", w.releases, w.hasLAN) })
	defer w.shutDown()
	if !w.setUp() {
		return
	}
	for _, n := range w.nodes() {
		n.beginFaults()
	}
	for _, c := range w.cars {
		w.actors.Go(c.visit)
	}
	w.actors.Wait()
	if !w.failed() {
		time.Sleep(mendsWithin)
		w.audit()
	}
}

func (w *world) setUp() bool {
	var err error
	if w.authority, err = lotauthority.Create(filepath.Join(w.dir, "authority"), lotID); err != nil {
		w.t.Fatal(err)
	}
	w.cloud.start()
	ok := w.cloud.call(http.MethodPut, "/lots/"+lotID+"/config", lotFile(w.releases), nil)
	for _, g := range w.gates {
		ok = ok && w.cloud.call(http.MethodPut, "/lots/"+lotID+"/gates/"+g.name, "", nil)
		must(w.t, w.authority.Add(g.name))
		g.start()
	}
	// The gates have only the broker's retained copy of the lot file.
	time.Sleep(time.Second)
	w.locked(func() { w.require(ok, programFailed, "the cloud refused the lot or a gate") })
	return !w.failed()
}

func (w *world) shutDown() {
	for _, n := range w.nodes() {
		w.locked(n.kill)
	}
	w.programs.Wait()
}

func (w *world) locked(do func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	do()
}

// get is locked for work that has a result.
func get[T any](w *world, read func() T) T {
	w.mu.Lock()
	defer w.mu.Unlock()
	return read()
}

func (w *world) failed() bool { return get(w, func() bool { return len(w.breaches) > 0 }) }

// over is true from the instant after a breach. Drivers then give up, and what follows means nothing.
func (w *world) over() bool { return len(w.breaches) > 0 && time.Now().After(w.brokeAt) }

// note adds to the trace. It and require need the lock.
func (w *world) note(who, format string, args ...any) {
	if w.over() {
		return
	}
	w.trace = append(w.trace, fmt.Sprintf("%8.3f %-7s %s", time.Since(opening).Seconds(), who, fmt.Sprintf(format, args...)))
}

func (w *world) require(holds bool, c check, format string, args ...any) bool {
	if !holds && !w.over() {
		w.brokeAt = time.Now()
		breach := fmt.Sprintf("[%s] %s", c, fmt.Sprintf(format, args...))
		w.note("BREACH", "%s", breach)
		w.breaches = append(w.breaches, breach)
	}
	return holds
}

// pause reports whether ctx has outlasted it.
func pause(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}
