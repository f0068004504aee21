package checkout

import (
	"context"
	"time"
)

// Round runs every errand that is due to its end.
func (s *Service) Round(ctx context.Context) error {
	hands := newCrew()
	defer hands.Wait()
	return s.round(ctx, hands, time.Hour)
}
