package uplink

import (
	"time"

	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/sync/wire"
)

// Neighbours is what the uplink needs of the lot's other gates. Its methods do not block.
type Neighbours interface {
	// Via names the neighbour through which the gate reaches the cloud. Where there is none, lostFor is how long it has had no way there.
	Via() (gate string, lostFor time.Duration)
	// Carried is how many facts of the gate's feed they have got to the cloud.
	Carried() uint64
	// Hasten and PassOn send them urgent facts: the gate's own, and the cloud's.
	Hasten([]fact.Fact)
	PassOn([]wire.Record)
	Status() []wire.NeighbourStatus
}

// Direct reports whether the cloud is answering this gate itself.
func (u *Uplink) Direct() bool {
	_, offline := u.contact.offlineFor(time.Now())
	return u.Sync && !offline
}

// reach counts a way through a neighbour as contact, since a paid flag comes as surely by that.
func (u *Uplink) reach() (via string, offlineFor time.Duration, offline bool) {
	offlineFor, offline = u.contact.offlineFor(time.Now())
	if !offline || !u.Sync || u.Neighbours == nil {
		return "", offlineFor, offline
	}
	via, lostFor := u.Neighbours.Via()
	return via, min(offlineFor, lostFor), via == ""
}

// Hasten sends the urgent ones among the facts ahead of the feed, to the neighbours and the cloud.
func (u *Uplink) Hasten(facts []fact.Fact) {
	if u.Neighbours != nil {
		u.Neighbours.Hasten(facts)
	}
	u.HastenUp(facts)
}

// describeNeighbours completes a status.
func (u *Uplink) describeNeighbours(status *wire.GateStatus) {
	if u.Neighbours == nil {
		return
	}
	status.Via, _, _ = u.reach()
	status.Neighbours = u.Neighbours.Status()
	if head := u.Journal.Store.Tally().Head.N; u.Sync {
		status.Unsent = min(status.Unsent, head-min(head, u.Neighbours.Carried())+uint64(u.Journal.Held()))
	}
}
