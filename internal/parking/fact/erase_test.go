package fact

import "testing"

func TestBlankingKeepsStaffAndWhatALaterVersionWrote(t *testing.T) {
	const start = `{"at":"2026-03-01T08:00:00Z","body":{"z":"<b>","a":1.50},"id":"01900000-0000-7000-8000-000000000001","kind":"novel","later":[1],"personal":`
	f, err := Decode([]byte(start + `{"by":"ana","colour":"red","mark":"ff","Note":"n","plate":"AB123","read":"ab-123"},"seal":"AAAA"}`))
	if err != nil {
		t.Fatal(err)
	}
	for depth, personal := range map[Depth]string{
		Remarks: `{"by":"ana","colour":"red","mark":"ff","plate":"AB123"}`,
		Wholly:  `{"by":"ana","colour":"red"}`,
	} {
		blanked, err := f.Blank(depth)
		if want := start + personal + `,"seal":"AAAA"}`; err != nil || string(blanked.Record()) != want {
			t.Errorf("depth %d gives %s (%v), want %s", depth, blanked.Record(), err, want)
		}
	}
}
