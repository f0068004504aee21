package demo

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/boomgate/boomgate/internal/parking/plate"
	"github.com/boomgate/boomgate/internal/parking/stay"
	"github.com/boomgate/boomgate/internal/sim/rig"
)

// Summary counts the visits on which the gate's store, the cloud's and the simulated cars all agree.
type Summary struct {
	Entered int `json:"entered"`
	Paid    int `json:"paid"`
	Exited  int `json:"exited"`
	// Lost counts the others: missing, doubled or different in either store.
	Lost int `json:"lost"`
}

func (s Summary) String() string {
	return fmt.Sprintf("%d entered, %d paid, %d exited, %d lost", s.Entered, s.Paid, s.Exited, s.Lost)
}

var errDiffer = errors.New("the stores differ")

func (d *demo) compare(ctx context.Context) (summary Summary, err error) {
	err = rig.Await(ctx, settleWithin, func() (err error) {
		if summary, err = d.count(ctx); err == nil && summary.Lost > 0 {
			return errDiffer
		}
		return err
	})
	if errors.Is(err, errDiffer) {
		return summary, nil
	}
	return summary, err
}

func (d *demo) count(ctx context.Context) (summary Summary, err error) {
	visits := map[plate.Plate][]car{}
	for _, c := range slices.Backward(d.park.all()) {
		visits[c.Plate] = append(visits[c.Plate], c)
	}
	for id, cars := range visits {
		atGate, gateErr := d.gate.Stays(ctx, string(id))
		inCloud, cloudErr := d.cloud.Stays(ctx, lot.Name(), string(id))
		if err := errors.Join(gateErr, cloudErr); err != nil {
			return summary, err
		}
		summary.add(cars, atGate, inCloud)
	}
	return summary, nil
}

// add compares one plate's visits, which all three lists give newest first.
func (s *Summary) add(cars []car, atGate, inCloud []stay.Summary) {
	for i := range max(len(cars), len(atGate), len(inCloud)) {
		if i >= min(len(cars), len(atGate), len(inCloud)) || !agree(cars[i], atGate[i], inCloud[i]) {
			s.Lost++
			continue
		}
		s.Entered++
		if atGate[i].Paid > 0 {
			s.Paid++
		}
		if atGate[i].ExitedAt != nil {
			s.Exited++
		}
	}
}

func agree(c car, atGate, inCloud stay.Summary) bool {
	// Cash taken on the booth page is unknown to the simulated driver.
	paidRight := c.Paid == 0 || atGate.Paid == c.Paid
	return reflect.DeepEqual(atGate, inCloud) && atGate.Plate == c.Plate && atGate.EnteredAt != nil &&
		paidRight && (atGate.ExitedAt != nil) == (c.Place == gone)
}
