package duty_test

import (
	"slices"
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/internal/parking/duty"
	"github.com/boomgate/boomgate/internal/parking/fact"
)

func TestAnExitFromTwoJoinersIsReportedOnce(t *testing.T) {
	report := duty.Fold(duty.Period{}, func(yield func(fact.Fact, error) bool) {
		for _, id := range []uuid.UUID{{1}, {2}} {
			header := fact.Header{ID: id, Stay: uuid.UUID{9}, At: time.Unix(1e9, 0), Gate: "north"}
			yield(fact.New(header, fact.Exited{Lane: "out", Reason: fact.ReasonOffline, Charged: 500}, fact.Personal{}))
		}
	})
	if s := report.Sections[slices.Index(duty.Topics, duty.Offline)]; s.Count != 1 || s.Amount != 500 {
		t.Errorf("the releases are %+v", s)
	}
}
