package paycodes

import (
	"time"

	"github.com/boomgate/boomgate/internal/handover"
	"github.com/boomgate/boomgate/internal/parking/paycode"
	"github.com/boomgate/boomgate/sync/wire"
)

const (
	askEvery = 5 * time.Second
	// checkEvery finds a cloud whose ledger was replaced too quickly for the gate to go offline.
	checkEvery = 10 * time.Minute
)

// asking is the gate's side of fetching its key.
type asking struct {
	receiver *handover.Receiver
	next     time.Duration
}

// Ask returns the request for the key, if it is time for one: after each outage, and now and then.
func (d *Desk) Ask(online bool) *wire.AskKey {
	d.mu.Lock()
	defer d.mu.Unlock()
	a, now := &d.asking, d.now()
	if !online {
		a.next = 0
	}
	if !online || now < a.next {
		return nil
	}
	if a.next = now + askEvery; a.receiver == nil {
		receiver, err := handover.NewReceiver()
		if err != nil {
			d.log.Error("cannot ask for the key for pay codes", "error", err)
			return nil
		}
		a.receiver = &receiver
	}
	return &wire.AskKey{PublicKey: a.receiver.PublicKey()}
}

// Take keeps the key in the cloud's answer, and ignores one that is not for this run of this gate.
func (d *Desk) Take(answer wire.Key) {
	holder := d.identity()
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.asking.receiver == nil {
		return
	}
	plain, err := d.asking.receiver.Open(wire.KeyPurpose(d.gate), answer.Sealed)
	if err != nil || len(plain) != len(paycode.Key{}) {
		d.log.Warn("ignored a key for pay codes that this gate had not asked for")
		return
	}
	d.asking.next, d.outdated = d.now()+checkEvery, false
	if key := paycode.Key(plain); d.Key == nil || *d.Key != key || d.Holder != holder {
		d.Key, d.Holder = &key, holder
		d.changed.Ring()
	}
}

// checkHolder takes a certificate that is lost or cannot be read for no change, since the cloud knows of none.
func (d *Desk) checkHolder() {
	holder := d.identity()
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.sells() && holder != "" && holder != d.Holder {
		d.outdated, d.asking.next = true, 0
	}
}

// Sells reports whether the gate has a key by which the cloud would know its tickets.
func (d *Desk) Sells() bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.sells()
}

func (d *Desk) sells() bool { return d.Key != nil && !d.outdated }
