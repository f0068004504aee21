package push

import (
	"math"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/boomgate/boomgate/drivers"
)

var boot = time.Date(2026, 3, 1, 8, 0, 0, 0, time.UTC)

// arrival is a message that comes some seconds after boot, with a time that is some seconds behind the computer's.
type arrival struct {
	at, lag int
	kind    Kind
}

func cars(pairs ...int) (arrivals []arrival) {
	for i := 0; i < len(pairs); i += 2 {
		arrivals = append(arrivals, arrival{pairs[i], pairs[i+1], Car})
	}
	return arrivals
}

// sift returns R for each read, ! for each problem and - for the rest.
func sift(s *sieve, arrivals []arrival) (outcomes string) {
	for _, a := range arrivals {
		now := boot.Add(time.Duration(a.at) * time.Second)
		m := Message{Kind: a.kind, Plate: "AB123", Time: now.Add(-time.Duration(a.lag) * time.Second)}
		switch isRead, problem := s.admit(m, drivers.Read{Text: m.Plate, Track: trackOf(m)}, now); {
		case isRead:
			outcomes += "R"
		case problem != nil:
			outcomes += "!"
		default:
			outcomes += "-"
		}
	}
	return outcomes
}

func TestClocks(t *testing.T) {
	const hour, fiftyYears = 3600, 50 * 365 * 24 * 3600
	for _, test := range []struct {
		name     string
		behind   time.Duration
		arrivals []arrival
		want     string
	}{
		{"right", 0, cars(20, 0, 40, 10, 60, -10, 100, 11, 120, -11), "RRR!!"},
		{"made before the start", 0, cars(2, 3, 3, 1), "-R"},
		{"repeated", 0, cars(20, 0, 25, 5, 90, 70), "R--"},
		{"slow is learnt", 0, cars(10, hour, 30, hour+1, 50, hour, 55, hour+1), "!!RR"},
		{"fast is learnt", 0, cars(10, -hour, 30, -hour, 50, -hour), "!!R"},
		{"reset to 1970", 0, cars(10, fiftyYears, 30, fiftyYears, 50, fiftyYears), "!!R"},
		{"learnt from heartbeats", 0, []arrival{{10, hour, Alive}, {25, hour, Alive}, {40, hour, Alive}, {41, hour, Car}}, "---R"},
		{"a learnt clock still shows a backlog", time.Hour, cars(100, hour+60, 101, hour), "!R"},
		{"a quick backlog teaches nothing", 0, cars(900, 600, 901, 600, 902, 600, 903, 600, 904, 0), "!!!!R"},
		{"nor a slow one", 0, cars(900, 800, 920, 700, 940, 650, 960, 640), "!!!!"},
		{"nor old heartbeats", 0, []arrival{{900, 600, Alive}, {900, 570, Alive}, {901, 541, Alive}, {901, 540, Car}}, "---!"},
		{"nor one record sent for ever", 0, cars(900, 600, 930, 630, 960, 660), "!--"},
		{"put right", time.Hour, cars(100, 0, 120, hour), "R!"},
		{"a fast camera's backlog passes through now", -time.Hour, cars(9000, 100, 9001, 0, 9002, -hour), "!!R"},
		{"drift is followed", 0, cars(100, 8, 200, 8, 300, 9, 400, 16), "RRRR"},
	} {
		if got := sift(newSieve(memory{Behind: test.behind}, 10*time.Second, boot), test.arrivals); got != test.want {
			t.Errorf("%s: got %s, want %s", test.name, got, test.want)
		}
	}
}

func TestAbsurdYearsAreNeverTimely(t *testing.T) {
	for _, milliseconds := range []int64{math.MinInt64, math.MaxInt64} {
		clock := cameraClock{maxAge: time.Minute, behind: -time.Hour}
		if age, timely := clock.age(time.UnixMilli(milliseconds), boot); timely {
			t.Errorf("%d has the age %v", milliseconds, age)
		}
	}
}

func TestMemoryOutlastsARestart(t *testing.T) {
	path := filepath.Join(t.TempDir(), "seen")
	first := newSieve(loadMemory(path), 10*time.Second, boot)
	got := sift(first, cars(10, -600, 30, -600, 50, -600, 51, -605))
	if err := first.memory.save(path); err != nil {
		t.Fatal(err)
	}
	got += " " + sift(newSieve(loadMemory(path), 10*time.Second, boot.Add(52*time.Second)), cars(53, -603, 54, -600))
	if got != "!!RR -R" {
		t.Errorf("got %s", got)
	}
	if err := os.Truncate(path, 100); err != nil {
		t.Fatal(err)
	}
	if loadMemory(path) != (memory{}) {
		t.Error("half a file was believed")
	}
}
