package push

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"sync"
	"time"

	"github.com/boomgate/boomgate/drivers"
	"github.com/boomgate/boomgate/drivers/internal/device"
)

const (
	// maxPosts bounds the memory that one camera's bodies can take.
	maxPosts = 8
	// complaintLife is how long a bad post is reported, unless a good read comes sooner.
	complaintLife = time.Minute
)

// session is one camera for as long as the agent listens for it.
type session struct {
	*camera
	password string
	zone     *time.Location
	posts    chan struct{}

	// mu also keeps events one at a time.
	mu      sync.Mutex
	stopped bool
	events  drivers.CameraEvents
	health  *device.Health
	sieve   *sieve
	// silence and complained are counted in ticks, so that a stalled process blames no camera.
	silence, complained time.Duration
	complaint           error
	heartbeatDue        time.Time
}

func (c *camera) newSession(events drivers.CameraEvents, health *device.Health) (*session, error) {
	password, err := readPassword(c.settings.PasswordFile)
	if err != nil {
		return nil, err
	}
	zone, err := time.LoadLocation(c.settings.TimeZone)
	if err != nil {
		return nil, fmt.Errorf("time_zone: %w", err)
	}
	return &session{
		camera: c, password: password, zone: zone, posts: make(chan struct{}, maxPosts),
		events: events, health: health, sieve: newSieve(loadMemory(c.memoryFile), c.settings.MaxAge, time.Now()),
	}, nil
}

// update makes a change and reports the health that follows, unless the session has stopped.
func (s *session) update(change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.stopped {
		return
	}
	change()
	if limit := s.settings.SilentAfter; s.complaint == nil && limit > 0 && s.silence > limit {
		s.health.Set(fmt.Errorf("nothing has come to %s as %q for %v; check the camera's power, network, URL and heartbeat", s.settings.Listen, s.settings.Username, limit))
		return
	}
	s.health.Set(s.complaint)
}

func (s *session) stop() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.stopped = true
}

func (s *session) pass(elapsed time.Duration) {
	s.update(func() {
		s.silence += elapsed
		if s.complained += elapsed; s.complained > complaintLife {
			s.complaint = nil
		}
	})
}

func (s *session) complain(problem error) {
	s.update(func() { s.complaint, s.complained = problem, 0 })
}

// serve answers a request that is known to be from the camera.
func (s *session) serve(w http.ResponseWriter, r *http.Request, body io.Reader) {
	select {
	case s.posts <- struct{}{}:
		defer func() { <-s.posts }()
	default:
		http.Error(w, fmt.Sprintf("the camera has over %d posts under way", maxPosts), http.StatusServiceUnavailable)
		return
	}
	s.update(func() { s.silence = 0 })
	// Cameras test a URL with a GET, or with an empty post.
	if r.ContentLength == 0 {
		return
	}
	message, err := s.receive(r.Header.Get("Content-Type"), body)
	if err != nil {
		status := http.StatusBadRequest
		if errors.Is(err, errTooLarge) {
			status = http.StatusRequestEntityTooLarge
		}
		err = fmt.Errorf("the camera sent %w", err)
		s.complain(err)
		http.Error(w, err.Error(), status)
		return
	}
	if message.Kind == Alive {
		time.Sleep(s.heartbeatDelay())
	}
	if message.Reply != "" {
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, message.Reply)
	}
}

func (s *session) receive(contentType string, body io.Reader) (message Message, err error) {
	scene, err := s.protocol.readBody(contentType, body, func(document []byte) (err error) {
		// The zone's present offset settles the hour that comes twice when summer time ends.
		zone := time.FixedZone(time.Now().In(s.zone).Zone())
		var read drivers.Read
		if message, read, err = s.protocol.Decode(document, s.settings, zone); err == nil {
			s.update(func() { s.report(message, read) })
		}
		return err
	})
	if scene != nil {
		s.update(func() { s.reportPicture(trackOf(message), scene) })
	}
	return message, err
}

func (s *session) report(message Message, read drivers.Read) {
	read.Track = trackOf(message)
	before := s.sieve.memory
	isRead, problem := s.sieve.admit(message, read, time.Now())
	// The record is remembered first, so that no crash lets it open the arm twice.
	if s.sieve.memory != before {
		if err := s.sieve.memory.save(s.memoryFile); err != nil {
			problem = fmt.Errorf("cannot remember the camera's records: %w; check the disk", err)
		}
	}
	if isRead || problem != nil {
		s.complaint, s.complained = problem, 0
	}
	if isRead {
		s.events.Read(read)
	} else if read.Picture != nil {
		s.reportPicture(read.Track, read.Picture)
	}
}

func (s *session) reportPicture(track string, jpeg []byte) {
	if s.sieve.wantsPicture(track) && s.events.Picture != nil {
		s.events.Picture(track, jpeg)
	}
}

func (s *session) heartbeatDelay() time.Duration {
	s.mu.Lock()
	defer s.mu.Unlock()
	delay := max(0, time.Until(s.heartbeatDue))
	s.heartbeatDue = time.Now().Add(delay + s.protocol.HeartbeatGap)
	return delay
}

// trackOf gives a record that has no id one of its own, which its picture can follow.
func trackOf(m Message) string {
	if m.Track != "" {
		return m.Track
	}
	return fmt.Sprintf("%x", fingerprintOf(m))
}
