package match_test

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/agnivade/levenshtein"
	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/boomgate/boomgate/internal/parking/match"
	"github.com/boomgate/boomgate/internal/parking/plate"
	"github.com/boomgate/boomgate/internal/seeded"
)

func TestMain(m *testing.M) { seeded.Main(m) }

func plates(list string) (all []plate.Plate) {
	for p := range strings.FieldsSeq(list) {
		all = append(all, plate.Plate(p))
	}
	return all
}

func indexOf(inside []plate.Plate) *match.Index {
	var ix match.Index
	for _, p := range inside {
		ix.Add(p)
	}
	return &ix
}

func TestMisreadsFindTheirCar(t *testing.T) {
	ix := indexOf(plates("川A7K352 川AX9041 7KTR482 ABC123 MÜXY4711 LD67HWP A777MP77 กข1234"))
	for read, want := range map[plate.Plate]plate.Plate{
		"A8C123": "ABC123", "A8CIZ3": "ABC123", "ABC124": "ABC123", "BC123": "ABC123", "ABC12": "ABC123", "ABCC123": "ABC123",
		"AB123": "ABC123", "1ABC1231": "ABC123", "TEXASABC123": "ABC123", "123ABC": "ABC123",
		"7KTR482CALIFORNIA": "7KTR482", "GBLD67HWP": "LD67HWP", "HWPLD67": "LD67HWP", "A777MP77RUS": "A777MP77",
		"MUXY4711": "MÜXY4711", "DMÜXY4711": "MÜXY4711", "กค1234": "กข1234",
		"渝A7K352": "川A7K352", "A7K352": "川A7K352", "7K352": "川A7K352", "川A7K3152": "川A7K352", "苏AX9D41": "川AX9041",
	} {
		if got := ix.Match(read); got.Match != want || !got.Near || got.Ambiguous || got.Candidates[0] != want {
			t.Errorf("%s: got %+v, want %s", read, got, want)
		}
	}
}

func TestResults(t *testing.T) {
	for name, c := range map[string]struct {
		inside string
		read   plate.Plate
		want   match.Result
	}{
		"exact beats a look-alike": {"ABC123 A8C123", "A8C123", match.Result{Match: "A8C123", Candidates: plates("A8C123")}},
		"a look-alike leads":       {"AXC123 ABC123", "A8C123", match.Result{Match: "ABC123", Near: true, Candidates: plates("ABC123 AXC123")}},
		"one plate twice":          {"ABC123 ABC123", "A8C123", match.Result{Match: "ABC123", Near: true, Candidates: plates("ABC123")}},
		"a tie":                    {"ABC129 ABC123", "ABC12", match.Result{Ambiguous: true, Candidates: plates("ABC123 ABC129")}},
		"too small a lead":         {"ABC1234 ABC1X23", "ABC123", match.Result{Ambiguous: true, Candidates: plates("ABC1234 ABC1X23")}},
		"at most three":            {"KW501 KW502 KW503 KW507", "KW50X", match.Result{Ambiguous: true, Candidates: plates("KW501 KW502 KW503")}},
		"two provinces":            {"川A7K352 渝A7K352", "A7K352", match.Result{Ambiguous: true, Candidates: plates("川A7K352 渝A7K352")}},
		"two wrong characters":     {"ABC123", "ABC199", match.Result{Candidates: plates("ABC123")}},
		"a short plate":            {"AB1", "AB2", match.Result{Candidates: plates("AB1")}},
		"letters are no caption":   {"1234", "XYZ1234", match.Result{Candidates: plates("1234")}},
		"a stranger":               {"ABC123", "XYZ789", match.Result{}},
		"an empty lot":             {"", "ABC123", match.Result{}},
		"no plate":                 {"A", "", match.Result{}},
	} {
		if diff := cmp.Diff(c.want, indexOf(plates(c.inside)).Match(c.read)); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestAFleetsNumbersAreNotTakenForEachOther(t *testing.T) {
	ix := indexOf(plates("TAXI147"))
	if got := ix.Match("TAXI149"); got.Match != "TAXI147" {
		t.Errorf("alone: got %+v", got)
	}
	for n := 500; n < 900; n += 20 {
		ix.Add(plate.Plate(fmt.Sprint("TAXI", n)))
	}
	if got := ix.Match("TAXI149"); got.Match != "" || got.Candidates[0] != "TAXI147" {
		t.Errorf("among its fleet: got %+v", got)
	}
}

var anyPlate = rapid.Custom(func(t *rapid.T) plate.Plate {
	return plate.Plate(rapid.OneOf(rapid.StringMatching(`川?AB[08B1]{3}`), rapid.StringMatching(`[AB8Ü川1]{0,40}`), rapid.String()).Draw(t, "plate"))
})

func TestOnlyWhatIsInsideNowCounts(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		pool := rapid.SliceOfN(anyPlate, 1, 60).Draw(t, "plates")
		var ix match.Index
		var inside []plate.Plate
		for range rapid.IntRange(0, 150).Draw(t, "steps") {
			p := rapid.SampledFrom(pool).Draw(t, "car")
			if rapid.IntRange(0, 2).Draw(t, "step") > 0 {
				ix.Add(p)
				inside = append(inside, p)
				continue
			}
			ix.Remove(p)
			if i := slices.Index(inside, p); i >= 0 {
				inside = slices.Delete(inside, i, i+1)
			}
		}
		slices.Sort(inside)
		afresh := indexOf(inside)
		for _, read := range append(pool, anyPlate.Draw(t, "read")) {
			got := ix.Match(read)
			if diff := cmp.Diff(afresh.Match(read), got); diff != "" {
				t.Fatalf("%q: %s", read, diff)
			}
			if exact := got.Match != "" && !got.Near; exact != (read != "" && slices.Contains(inside, read)) {
				t.Fatalf("%q: got %+v", read, got)
			}
		}
	})
}

func TestLanesShareAnIndex(t *testing.T) {
	ix := indexOf(plates("ABC123"))
	var lanes sync.WaitGroup
	for lane := range 4 {
		lanes.Go(func() {
			for n := range 200 {
				other := plate.Plate(fmt.Sprint("XY", lane, "W", n))
				ix.Add(other)
				if got := ix.Match("A8C123"); got.Match != "ABC123" {
					t.Errorf("got %+v", got)
				}
				ix.Remove(other)
			}
		})
	}
	lanes.Wait()
}

const trials = 2000

func TestAccuracy(t *testing.T) {
	for name, kind := range map[string]func(traffic) plate.Plate{"Chinese": chinese, "US": american, "British": british} {
		for _, size := range []int{50, 500, 5000} {
			road := newTraffic(kind)
			inside, outside := road.lot(size, trials)
			ix := indexOf(inside)
			var right, wrong, shown, strangers float64
			for i, stranger := range outside {
				car := inside[i%size]
				got := ix.Match(road.misread(car))
				right += percentIf(got.Match == car)
				wrong += percentIf(got.Match != car && got.Match != "")
				shown += percentIf(slices.Contains(got.Candidates, car))
				strangers += percentIf(ix.Match(stranger).Match != "")
			}
			figures := fmt.Sprintf("%s, %d inside: %.1f%% right, %.1f%% wrong, %.1f%% shown, %.1f%% of strangers", name, size, right, wrong, shown, strangers)
			t.Log(figures)
			if right < 75 || wrong > 1 || shown < 90 || strangers > 3 {
				t.Error(figures)
			}
		}
	}
}

func percentIf(counted bool) float64 {
	if counted {
		return 100.0 / trials
	}
	return 0
}

func BenchmarkMatch(b *testing.B) {
	for name, kind := range map[string]func(traffic) plate.Plate{"Chinese": chinese, "US": american} {
		road := newTraffic(kind)
		inside, reads := road.lot(5000, 500)
		for _, car := range inside[:500] {
			reads = append(reads, road.misread(car))
		}
		road.Shuffle(len(reads), func(i, j int) { reads[i], reads[j] = reads[j], reads[i] })
		b.Run(name+"/index", func(b *testing.B) {
			ix := indexOf(inside)
			for i := 0; b.Loop(); i++ {
				ix.Match(reads[i%len(reads)])
			}
		})
		b.Run(name+"/plain-edit-distance", func(b *testing.B) {
			for i := 0; b.Loop(); i++ {
				for _, car := range inside {
					levenshtein.ComputeDistance(string(car), string(reads[i%len(reads)]))
				}
			}
		})
	}
}
