package store

import "github.com/google/uuid"

// Inside returns the ids of the open stays.
func (s *Store) Inside() []uuid.UUID {
	s.roster.mu.Lock()
	defer s.roster.mu.Unlock()
	ids := make([]uuid.UUID, len(s.roster.inside))
	for i, key := range s.roster.inside {
		ids[i] = key.stay()
	}
	return ids
}
