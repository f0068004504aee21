package uplink

import (
	"time"

	"github.com/boomgate/boomgate/internal/parking/alarm"
	"github.com/boomgate/boomgate/sync/wire"
)

// keyWithin gives a gate time to connect and ask for its key, before staff are told that it has none.
const keyWithin = 30 * time.Second

// reviewKey fetches the key for pay codes while it can be had, in a lot whose drivers pay by phone.
func (u *Uplink) reviewKey() {
	wanted := u.Codes != nil && u.Sync && u.LotFile.Policy().PayURL != ""
	if wanted {
		if ask := u.Codes.Ask(u.Direct()); ask != nil {
			u.Send(wire.Message{AskKey: ask})
		}
	}
	if !wanted || u.Codes.Sells() {
		u.keyedAt = time.Now()
	}
	u.Alarms.Set(time.Since(u.keyedAt) >= keyWithin, alarm.Alarm{Code: alarm.PayCodes, Severity: alarm.Warning,
		Text: "Drivers cannot pay by phone while this gate is offline (it has no key for pay codes, and fetches one when its own uplink reaches the cloud)."})
}
