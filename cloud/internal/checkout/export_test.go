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

// FirstDue names the errand that the next round would begin with.
func (s *Service) FirstDue(ctx context.Context) (string, error) {
	errands, err := s.errands(ctx)
	if err != nil {
		return "", err
	}
	return s.agenda.due(errands, s.Now())[0].id, nil
}
