package demo

import (
	"context"
	"errors"
	"fmt"
	"reflect"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/plate"
	"github.com/boomgate/boomgate/internal/parking/stay"
	"github.com/boomgate/boomgate/internal/sim/rig"
)

// Summary counts the entries, paid stays and exits that the gate's store and the cloud's both hold.
type Summary struct {
	Entered int `json:"entered"`
	Paid    int `json:"paid"`
	Exited  int `json:"exited"`
	// Lost counts the stays on which they differ, and what they miss or double of what the simulated cars did.
	Lost int `json:"lost"`
	Mishaps
	Event EventSummary `json:"event"`
}

func (s Summary) String() string {
	return fmt.Sprintf("%d entered, %d paid, %d exited, %d lost (with %d misread, %d backed out, %d tailgating and %d unseen); %d bays sold, %d arrived",
		s.Entered, s.Paid, s.Exited, s.Lost, s.Misreads, s.BackedOut, s.Tailgaters, s.Unseen, s.Event.Sold, s.Event.Arrived)
}

var errDiffer = errors.New("the stores differ")

func (d *demo) compare(ctx context.Context) (summary Summary, err error) {
	err = rig.Await(ctx, settleWithin, func() error {
		now := d.park.look()
		atGate, inCloud, err := d.fetch(ctx, now.cars)
		if summary = reckon(now, atGate, inCloud); err == nil && summary.Lost > 0 {
			return errDiffer
		}
		return err
	})
	if err != nil && !errors.Is(err, errDiffer) {
		return summary, err
	}
	summary.Event.Map = d.event.MapPage()
	summary.Event.Sold, err = d.event.Sold(ctx)
	return summary, err
}

type stays map[uuid.UUID]stay.Summary

func (s stays) add(list []stay.Summary, err error) error {
	for _, found := range list {
		s[found.ID] = found
	}
	return err
}

// fetch asks for each plate as well as for all, since one answer holds only the newest stays.
func (d *demo) fetch(ctx context.Context, cars []car) (atGate, inCloud stays, err error) {
	plates := map[plate.Plate]bool{"": true}
	for _, c := range cars {
		plates[c.EnteredAs], plates[c.LeftAs] = true, true
	}
	atGate, inCloud = stays{}, stays{}
	for p := range plates {
		err = errors.Join(err, atGate.add(d.gate.Stays(ctx, string(p))), inCloud.add(d.cloud.Stays(ctx, lotID, string(p))))
	}
	return atGate, inCloud, err
}

func reckon(truth scene, atGate, inCloud stays) Summary {
	s := Summary{Mishaps: truth.mishaps}
	for id := range inCloud {
		if _, known := atGate[id]; !known {
			s.Lost++
		}
	}
	for id, held := range atGate {
		if !reflect.DeepEqual(held, inCloud[id]) {
			s.Lost++
			continue
		}
		s.Entered += count(held.EnteredAt != nil)
		s.Event.Arrived += count(held.Booked && held.EnteredAt != nil)
		s.Paid += count(held.Paid > 0)
		s.Exited += count(held.ExitedAt != nil && held.ExitReason != fact.ReasonMissed)
	}
	entered, exited, unpaid, booked := 0, 0, 0, 0
	for _, c := range truth.cars {
		entered += count(c.EnteredAs != "")
		exited += count(c.LeftAs != "")
		booked += count(c.Bay != "" && c.EnteredAs == c.Plate)
		// What a person pays, at the booth or on the pay page, is unknown to the simulated driver.
		unpaid += count(c.Paid > 0 && atGate[c.Stay].Paid != c.Paid)
	}
	s.Lost = max(s.Lost, apart(entered, s.Entered)+apart(exited, s.Exited)+unpaid+max(booked-s.Event.Arrived, 0))
	return s
}

func count(is bool) int {
	if is {
		return 1
	}
	return 0
}

func apart(a, b int) int { return max(a-b, b-a) }
