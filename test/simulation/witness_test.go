package simulation

import (
	"encoding/json"
	"fmt"

	"github.com/boomgate/boomgate/sync/link"
)

// witness remembers which facts each node has said that it stores, and which a restore may have destroyed.
type witness struct {
	// receipts maps what a node would say to acknowledge a message to the facts in it.
	receipts map[receipt][]record
	vouched  map[*node]records
	// ever holds every fact that anyone has vouched for.
	ever    records
	excused records
}

type receipt struct {
	by *node
	// of is a position or a serial.
	of string
}

func newWitness() witness {
	return witness{receipts: map[receipt][]record{}, vouched: map[*node]records{}, ever: records{}, excused: records{}}
}

// message is as docs/protocol.md describes it.
type message struct {
	Have  *struct{ Position json.RawMessage }
	Facts *struct {
		To      json.RawMessage
		Records []record
	}
	Urgent *struct {
		Serial  uint64
		Records []record
	}
	Stored *struct{ Serial uint64 }
}

func messageIn(m link.Message) (decoded message) {
	_ = json.Unmarshal(m.Payload, &decoded) // A lot file is not JSON, and carries no facts.
	return decoded
}

func (w *witness) received(n *node, raw link.Message) {
	switch m := messageIn(raw); {
	case m.Facts != nil && len(m.Facts.Records) > 0:
		w.receipts[receipt{n, string(m.Facts.To)}] = m.Facts.Records
	case m.Urgent != nil:
		w.receipts[receipt{n, fmt.Sprint(m.Urgent.Serial)}] = m.Urgent.Records
	}
}

// vouchedBy returns the facts that a node claims to store by sending a message. The moment is empty if there are none.
func (w *witness) vouchedBy(n *node, raw link.Message) (moment, []record) {
	key := receipt{by: n}
	switch m := messageIn(raw); {
	case m.Facts != nil && len(m.Facts.Records) > 0:
		return sending, m.Facts.Records
	case m.Have != nil:
		key.of = string(m.Have.Position)
	case m.Stored != nil:
		key.of = fmt.Sprint(m.Stored.Serial)
	}
	facts := w.receipts[key]
	delete(w.receipts, key)
	if len(facts) == 0 {
		return "", nil
	}
	return acknowledging, facts
}

func (w *witness) vouch(n *node, facts ...record) {
	if w.vouched[n] == nil {
		w.vouched[n] = records{}
	}
	for _, r := range facts {
		w.vouched[n][r.ID], w.ever[r.ID] = r, r
	}
}

// excuse frees a restored node of its word, and everyone of the facts that only it had.
func (w *witness) excuse(n *node, gone records) {
	delete(w.vouched, n)
	for _, r := range gone.inOrder() {
		n.note(n.name, "had the only copy of %s", r)
		n.counts[lawfulLoss]++
		w.excused[r.ID] = r
	}
}

// touched reports whether a restore may have destroyed a fact of this car's. With no kinds, any will do.
func (w *witness) touched(c *car, kinds ...string) bool {
	return len(w.excused.about(c, kinds...)) > 0
}

// checkWordKept is for a node that has just crashed.
func (n *node) checkWordKept() {
	stored := n.stored()
	for _, r := range n.witness.vouched[n].inOrder() {
		n.require(stored.has(r), wordNotKept, "%s vouched for %s, and its disk does not have it", n.name, r)
	}
}
