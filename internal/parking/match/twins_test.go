package match_test

import (
	"fmt"
	"testing"

	"github.com/boomgate/boomgate/internal/parking/match"
)

func TestTwinsDifferInOneLookAlike(t *testing.T) {
	if got := fmt.Sprint(match.Twins("京AO8"), match.Twins("KM3")); got != "[京A08 京AD8 京AQ8 京AOB] []" {
		t.Error(got)
	}
}
