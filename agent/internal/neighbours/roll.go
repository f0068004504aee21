package neighbours

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net"
	"slices"
	"strings"
	"time"

	"github.com/boomgate/boomgate/agent/internal/lanlink"
	"github.com/boomgate/boomgate/internal/parking/alarm"
	"github.com/boomgate/boomgate/sync/wire"
)

const (
	// lostAfter lets a neighbour restart with no alarm.
	lostAfter = 10 * time.Second
	// twinAfter outlasts what is left of a connection to a gate's last run.
	twinAfter = 2 * lanlink.Silence

	identitySubject = "lan/identity"
	listenSubject   = "lan/listen"
	aloneSubject    = "lan/alone"
)

var errNoAnswer = errors.New("it has not answered")

// roll is who should be there: the addresses in the gate file, and the gates that have been met since the start.
type roll struct {
	began     time.Time
	addresses map[string]*address
	gates     map[string]*member
}

type address struct {
	// gate is the one that last answered there.
	gate  string
	cause error
}

type member struct {
	partedAt time.Time
	cause    error
	// confirmed is how many facts of this gate's feed the neighbour holds.
	confirmed uint64
}

func newRoll(addresses []string, now time.Time) roll {
	r := roll{began: now, addresses: map[string]*address{}, gates: map[string]*member{}}
	for _, a := range addresses {
		r.addresses[a] = &address{cause: errNoAnswer}
	}
	return r
}

func (r *roll) met(gate, dialled string) {
	r.gates[gate] = cmp.Or(r.gates[gate], &member{})
	if dialled != "" {
		r.addresses[dialled].gate = gate
	}
}

func (r *roll) parted(gate string, cause error, now time.Time) {
	r.gates[gate].partedAt, r.gates[gate].cause = now, cause
}

// entry is one line of the roll.
type entry struct {
	wire.NeighbourStatus
	// since and cause are those of its absence.
	since time.Time
	cause error
}

// call goes through the roll. It needs the lock.
func (n *Neighbours) call(head uint64) (entries []entry) {
	addresses := slices.Sorted(maps.Keys(n.roll.addresses))
	claimed := map[string]bool{}
	for _, gate := range slices.Sorted(maps.Keys(n.roll.gates)) {
		m := n.roll.gates[gate]
		e := entry{NeighbourStatus: wire.NeighbourStatus{Gate: gate, Unsent: head - min(head, m.confirmed)}, since: m.partedAt, cause: m.cause}
		session := slices.IndexFunc(n.sessions, func(s *session) bool { return s.gate == gate })
		e.Connected = session >= 0
		if i := slices.IndexFunc(addresses, func(a string) bool { return n.roll.addresses[a].gate == gate }); i >= 0 {
			e.Address = addresses[i]
		} else if e.Connected {
			// Where a firewall lets only one of two gates dial, the other's address for it is no lost neighbour.
			if i := slices.IndexFunc(addresses, func(a string) bool {
				return n.roll.addresses[a].gate == "" && !claimed[a] && n.sessions[session].couldBeAt(a)
			}); i >= 0 {
				claimed[addresses[i]] = true
			}
		}
		entries = append(entries, e)
	}
	for _, a := range addresses {
		if known := n.roll.addresses[a]; known.gate == "" && !claimed[a] {
			entries = append(entries, entry{NeighbourStatus: wire.NeighbourStatus{Address: a, Unsent: head}, since: n.roll.began, cause: known.cause})
		}
	}
	return entries
}

// couldBeAt knows a host by its address, or by a name that begins with the gate's id. In doubt, an alarm is better than none.
func (s *session) couldBeAt(address string) bool {
	host, port, _ := net.SplitHostPort(address) // The gate file's addresses were checked.
	from, _, _ := net.SplitHostPort(s.conns[0].Remote().String())
	label, _, _ := strings.Cut(host, ".")
	return port == s.theirs.Port && (host == from || strings.EqualFold(label, s.gate))
}

// Status lists the neighbours, those with a name first.
func (n *Neighbours) Status() (list []wire.NeighbourStatus) {
	head := n.Journal.Store.Tally().Head.N
	n.mu.Lock()
	defer n.mu.Unlock()
	for _, e := range n.call(head) {
		list = append(list, e.NeighbourStatus)
	}
	return list
}

func warning(subject, text string) alarm.Alarm {
	return alarm.Alarm{Code: alarm.Neighbour, Subject: subject, Severity: alarm.Warning, Text: text}
}

func (n *Neighbours) trouble(subject, what string, cause error) {
	n.Alarms.Set(cause != nil, warning(subject, fmt.Sprintf("%s (%v).", what, cause)))
}

// absences returns the alarms that the roll calls for, by subject.
func (n *Neighbours) absences() map[string]string {
	n.mu.Lock()
	defer n.mu.Unlock()
	texts, entries := map[string]string{}, n.call(0)
	for _, e := range entries {
		if name := cmp.Or(e.Gate, e.Address); !e.Connected && time.Since(e.since) >= lostAfter {
			texts[name] = fmt.Sprintf("The gate %s cannot be reached over the local network (%.200v).", name, e.cause)
		}
	}
	if len(entries) == 0 && time.Since(n.roll.began) >= lostAfter {
		texts[aloneSubject] = "No other gate has connected over the local network."
	}
	settled := map[string]bool{n.Gate.ID: true}
	for _, s := range n.sessions {
		if time.Since(s.began) < twinAfter {
			continue
		}
		if settled[s.gate] {
			texts[s.gate+"/twin"] = fmt.Sprintf("Two computers on the local network are both gate %s. Give one of them an id and a certificate of its own.", s.gate)
		}
		settled[s.gate] = true
	}
	return texts
}

func (n *Neighbours) reviewAlarms() {
	n.Journal.ReviewAsides()
	texts := n.absences()
	if n.Alarms.Stands(alarm.Neighbour, identitySubject) {
		// That alarm is the cause of all the rest.
		clear(texts)
	}
	for _, a := range n.Alarms.List() {
		if a.Code == alarm.Neighbour && a.Subject != identitySubject && a.Subject != listenSubject && texts[a.Subject] == "" {
			n.Alarms.Clear(a.Code, a.Subject)
		}
	}
	for subject, text := range texts {
		// A cause that differs with each attempt must not raise it anew.
		if !n.Alarms.Stands(alarm.Neighbour, subject) {
			n.Alarms.Raise(warning(subject, text))
		}
	}
}
