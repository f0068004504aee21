package releases

import (
	"bytes"
	"fmt"
	"slices"
	"testing"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/stay"
	"github.com/boomgate/boomgate/internal/released"
)

func TestReleasedFacts(t *testing.T) {
	t.Parallel()
	released.Keep(t, "facts", writeFacts, readFacts)
}

func writeFacts(_ *testing.T, dir string) {
	key := fact.Key("the key of these fixtures, and of no cloud")
	var lines []byte
	var parts []any
	lacking := constants(factPackage, "Kind")
	for _, f := range released.NewStory(key).Facts {
		lines, parts = fmt.Appendf(lines, "%s\n", f.Record()), append(parts, f.Header, f.Body, f.Personal)
		lacking = slices.DeleteFunc(lacking, func(kind string) bool { return kind == string(f.Body.Kind()) })
	}
	released.Unsampled("facts", append(lacking, released.NeverSet(parts...)...)...)
	released.Write(dir, "facts.jsonl", lines)
	released.Write(dir, "seal.key", key)
}

func readFacts(t *testing.T, dir string) released.Answers {
	answers, key, byStay := released.Answers{}, fact.Key(released.Read(dir, "seal.key")), map[uuid.UUID][]fact.Fact{}
	for record := range bytes.Lines(released.Read(dir, "facts.jsonl")) {
		f, err := fact.Decode(bytes.TrimSpace(record))
		if err != nil {
			t.Fatalf("%v: %s", err, record)
		}
		blanked := released.Must(f.Blank(fact.Wholly))
		if key.Check(f) != nil || key.Check(blanked) != nil {
			t.Errorf("its seal no longer holds: %s", record)
		}
		answers[fmt.Sprint(f.Body.Kind(), " ", f.ID)] = released.Answers{
			"header": f.Header, "body": f.Body, "personal": f.Personal, "needs its key": fact.Key("another").Check(f) != nil,
		}
		byStay[f.Stay] = append(byStay[f.Stay], f)
	}
	delete(byStay, uuid.Nil)
	for id, facts := range byStay {
		answers["stay "+id.String()] = stay.Fold(id, facts)
	}
	return answers
}
