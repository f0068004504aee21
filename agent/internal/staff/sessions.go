package staff

import (
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/internal/pin"
)

const (
	// SessionLength outlasts a long shift.
	SessionLength = 14 * time.Hour
	// sessionsEach is how many browsers one person may be signed in on. The oldest gives way.
	sessionsEach = 8
)

// ErrWrong does not say which of the two was wrong.
var ErrWrong = errors.New("the name or the PIN is wrong")

// TooManyError refuses an attempt without looking at its PIN.
type TooManyError struct{ Wait time.Duration }

func (TooManyError) Error() string { return "there have been too many wrong PINs" }

// Sessions knows who is signed in. They last until the gate stops. It is safe for concurrent use.
type Sessions struct {
	roster func() []config.Staff
	// hashing lets one PIN be checked at a time, so the lanes never lack a processor. Other
	// computers first queue for remote, so the booth's own waits for one check at most.
	hashing, remote *semaphore.Weighted
	// guesses is guarded by hashing.
	guesses guesses

	mu   sync.Mutex
	open map[string]session
}

type session struct {
	// as is the lot file's table at the time. Any change to that ends the session.
	as    config.Staff
	began time.Time
}

// NewSessions is given the staff of the lot file in force.
func NewSessions(roster func() []config.Staff) *Sessions {
	return &Sessions{
		roster: roster, hashing: semaphore.NewWeighted(1), remote: semaphore.NewWeighted(1),
		guesses: guesses{}, open: map[string]session{},
	}
}

// SignIn returns a new session's token.
func (s *Sessions) SignIn(ctx context.Context, name, typed string, from Origin) (string, error) {
	queues := []*semaphore.Weighted{s.hashing}
	if from.Remote {
		queues = []*semaphore.Weighted{s.remote, s.hashing}
	}
	for _, queue := range queues {
		if err := queue.Acquire(ctx, 1); err != nil {
			return "", err
		}
		defer queue.Release(1)
	}
	key := config.StaffKey(name)
	tallies := talliesOf(key, from)
	if wait := s.guesses.wait(tallies); wait > 0 {
		return "", TooManyError{wait}
	}
	roster := s.roster()
	i := slices.IndexFunc(roster, func(p config.Staff) bool { return config.StaffKey(p.Name) == key })
	// An unknown name takes as long as a known one.
	if len(roster) == 0 || !pin.Matches(roster[max(i, 0)].PINHash, typed) || i < 0 {
		s.guesses.count(tallies)
		return "", ErrWrong
	}
	return s.begin(roster[i]), nil
}

func (s *Sessions) begin(as config.Staff) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	var own []string
	for token, other := range s.open {
		if !s.stands(other) {
			delete(s.open, token)
		} else if other.as == as {
			own = append(own, token)
		}
	}
	if len(own) >= sessionsEach {
		delete(s.open, slices.MinFunc(own, func(a, b string) int { return s.open[a].began.Compare(s.open[b].began) }))
	}
	token := rand.Text()
	s.open[token] = session{as: as, began: time.Now()}
	return token
}

func (s *Sessions) stands(open session) bool {
	return time.Since(open.began) < SessionLength && slices.Contains(s.roster(), open.as)
}

// Person returns whose session a token is, or nobody.
func (s *Sessions) Person(token string) Person {
	s.mu.Lock()
	defer s.mu.Unlock()
	open := s.open[token]
	if !s.stands(open) {
		delete(s.open, token)
		return Person{}
	}
	return Person{Name: open.as.Name, Role: open.as.Role}
}

func (s *Sessions) SignOut(token string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.open, token)
}
