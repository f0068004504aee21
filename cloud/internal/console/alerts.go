package console

import (
	"slices"

	"github.com/boomgate/boomgate/cloud/internal/ledger"
	"github.com/boomgate/boomgate/internal/parking/alarm"
)

// alarms asks the API once for a page and its frame.
func (v *visit) alarms() ([]ledger.Standing, error) {
	if v.standing == nil {
		list, err := get[struct{ Alarms []ledger.Standing }](v, "/alarms", nil)
		if err != nil {
			return nil, err
		}
		v.standing = list.Alarms
	}
	return slices.Clone(v.standing), nil
}

// helpCall is a driver who has pressed a lane's help button, and has had no answer. Its Subject is the lane.
type helpCall = ledger.Standing

// helpCalls leaves out those of silent gates. Nobody can end them, so they would ring until the gate came back.
func (v *visit) helpCalls() ([]helpCall, error) {
	alarms, err := v.alarms()
	silent := map[string]bool{}
	for _, a := range alarms {
		silent[a.Gate] = silent[a.Gate] || a.Code == alarm.GateSilent
	}
	return slices.DeleteFunc(alarms, func(a ledger.Standing) bool { return a.Code != alarm.Help || silent[a.Gate] }), err
}

type alertsPage struct {
	Alarms []ledger.Standing
	Pager  pager
}

func alertsView(v *visit) (page alertsPage, err error) {
	alarms, err := v.alarms()
	lot := v.parameter("lot")
	page.Alarms, page.Pager = paginate(v, slices.DeleteFunc(alarms, func(a ledger.Standing) bool {
		return lot != "" && a.Lot != lot || !v.searchedFor(v.term("alarm_", string(a.Code)), string(a.Code), a.Gate, a.Text)
	}))
	return page, err
}
