package console

import (
	"slices"

	"github.com/boomgate/boomgate/cloud/internal/ledger"
	"github.com/boomgate/boomgate/internal/parking/alarm"
)

func (v *visit) alarms() ([]ledger.Standing, error) {
	list, err := get[struct{ Alarms []ledger.Standing }](v, "/alarms", nil)
	return list.Alarms, err
}

// helpCall is a driver who has pressed a lane's help button, and has had no answer. Its Subject is the lane.
type helpCall = ledger.Standing

func (v *visit) helpCalls() ([]helpCall, error) {
	alarms, err := v.alarms()
	return slices.DeleteFunc(alarms, func(a ledger.Standing) bool { return a.Code != alarm.Help }), err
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
