package uplink

import "github.com/boomgate/boomgate/sync/wire"

// askForKey fetches the key for pay codes while it can be had, in a lot whose drivers pay by phone.
func (u *Uplink) askForKey() {
	if u.Codes == nil || !u.Sync || u.LotFile.Policy().PayURL == "" {
		return
	}
	if ask := u.Codes.Ask(u.Direct()); ask != nil {
		u.Send(wire.Message{AskKey: ask})
	}
}
