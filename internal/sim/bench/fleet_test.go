package bench

import (
	"testing"
	"time"

	"github.com/boomgate/boomgate/internal/ids"
	"github.com/boomgate/boomgate/internal/parking/stay"
	"github.com/boomgate/boomgate/internal/sim/rig"
)

func second(n float64) time.Time {
	return time.Unix(1e9, 0).Add(time.Duration(n * float64(time.Second)))
}

// logOf has a fact for each second from 0, of which the first few are confirmed at these times.
func logOf(facts int, confirmed ...float64) (log factLog) {
	for n := range facts {
		log = append(log, loggedFact{due: second(float64(n)), written: second(float64(n))})
	}
	for n, at := range confirmed {
		log.confirm(n+1, second(at))
	}
	return log
}

func TestFleetCountsWhatTheCloudDoesNotShowAsLost(t *testing.T) {
	car, at := rig.Car{Stay: ids.New()}, new(second(0))
	log := factLog{{car: car, confirmed: *at}, {car: car, exit: true, confirmed: *at}}
	for lost, listed := range []stay.Summary{{ID: car.Stay, EnteredAt: at, ExitedAt: at}, {ID: car.Stay, EnteredAt: at}, {ID: ids.New(), EnteredAt: at, ExitedAt: at}} {
		if got := log.missingFrom([]stay.Summary{listed}); got != lost {
			t.Errorf("%d lost, want %d", got, lost)
		}
	}
}

func TestAGateHasCaughtUpOnlyWhenNothingWaits(t *testing.T) {
	if at, ever := logOf(5, 0.1, 3.5, 3.5, 4.5, 4.5).caughtUp(second(0.5)); !ever || !at.Equal(second(4.5)) {
		t.Errorf("caught up at %v (%v), want %v", at, ever, second(4.5))
	}
	behind := logOf(5, 0.1, 2.5, 3.5, 4.5)
	if at, ever := behind.caughtUp(second(0.5)); ever {
		t.Errorf("a gate that stayed one fact behind caught up at %v", at)
	}
	if at := behind.resumed(second(0.5)); !at.Equal(second(2.5)) {
		t.Errorf("it resumed at %v, want %v", at, second(2.5))
	}
}

func TestAnUnconfirmedFactIsTheSlowest(t *testing.T) {
	log := logOf(4, 0.25, 1.25)
	if !log.settled(second(2)) || log.settled(second(3)) || log[:1].settled(second(2)) {
		t.Error("want the first two seconds settled, but only once their facts are written")
	}
	timed := log.dueBetween(second(1), second(3))
	if times := timed.times(second(9)); times.ms(50) != 250 || times.ms(100) != 7000 || timed.confirmedBy(second(9)) != 1 {
		t.Errorf("the times are %v, want 250 ms and 7 s, with one confirmed", times)
	}
}

func TestAFactCostsWhatIdleGatesWouldNotHaveUsed(t *testing.T) {
	idle, busy := load{over: 10 * time.Second, cloud: time.Second}, load{over: time.Minute, cloud: 36 * time.Second}
	if got := busy.beyond(idle).per(60_000); got != (CPU{Cloud: 0.5}) {
		t.Errorf("got %v, want 0.5 ms", got)
	}
}
