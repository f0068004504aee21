package console

import (
	"net/url"
	"slices"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/cloud/internal/fleet"
	"github.com/boomgate/boomgate/cloud/internal/ledger"
	"github.com/boomgate/boomgate/internal/parking/money"
	"github.com/boomgate/boomgate/sync/wire"
)

type laneCard struct {
	wire.LiveLane
	Gate string
}

// Due is in the gate's currency, since the gate may run an older file than the lot's.
func (l laneCard) Due() string {
	if l.Car == nil || l.Car.Due <= 0 {
		return ""
	}
	return money.Currency(l.Car.Currency).Format(money.Amount(l.Car.Due))
}

func (l laneCard) HasStay() bool { return l.Car != nil && l.Car.Stay != uuid.Nil }

type lanesPage struct {
	Lanes []laneCard
	// Silent are the gates whose lanes cannot be shown.
	Silent   []fleet.GateLanes
	Alarms   []ledger.Standing
	Commands []ledger.RemoteCommand
	Pager    pager
}

func lanesView(v *visit) (page lanesPage, err error) {
	live, err := get[struct{ Gates []fleet.GateLanes }](v, v.inLot("lanes"), nil)
	if err != nil {
		return page, err
	}
	for _, g := range live.Gates {
		if len(g.Lanes) == 0 {
			page.Silent = append(page.Silent, g)
		}
		for _, l := range g.Lanes {
			page.Lanes = append(page.Lanes, laneCard{l, g.Gate})
		}
	}
	if page.Alarms, err = v.alarms(); err != nil {
		return page, err
	}
	page.Alarms = slices.DeleteFunc(page.Alarms, func(a ledger.Standing) bool { return a.Lot != v.lot.ID })
	recent, err := get[struct {
		Commands []ledger.RemoteCommand
		More     bool
	}](v, v.inLot("commands"), url.Values{"before": {v.parameter("before")}, "limit": {"10"}})
	next := ""
	if page.Commands = recent.Commands; recent.More {
		next = recent.Commands[len(recent.Commands)-1].Key
	}
	page.Pager = v.pager("before", next)
	return page, err
}

// outcomeTones are the colours of what may become of a command.
var outcomeTones = map[wire.Outcome]string{
	wire.Opened: "good", wire.Acknowledged: "good", ledger.Recorded: "wait", ledger.Pending: "wait", wire.Unknown: "wait",
	wire.Failed: "bad", wire.Stale: "bad", wire.Expired: "bad", wire.Refused: "bad", ledger.Offline: "bad",
}

func (lanesPage) Outcomes() map[wire.Outcome]string { return outcomeTones }
