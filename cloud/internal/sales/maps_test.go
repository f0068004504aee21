package sales_test

import (
	"testing"
	"time"
)

func TestAMapThatWasSlowToReadServesThoseWhoWaitedForIt(t *testing.T) {
	onEach(t, func(t *testing.T, s *shop) {
		s.lag = time.Second
		began := s.now()
		got(s.Map(t.Context(), s.slot.ID))(t)
		read := s.now()
		want(t, "whether the first caller waited", read.After(began), true)
		got(s.Map(t.Context(), s.slot.ID))(t)
		want(t, "the second caller's wait", s.now().Sub(read), 0)
	})
}
