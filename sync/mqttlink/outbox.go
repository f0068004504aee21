package mqttlink

import (
	"context"
	"sync"

	"github.com/boomgate/boomgate/internal/wake"
	"github.com/boomgate/boomgate/sync/link"
)

// outboxSize has room for a message to every gate of a large fleet at once.
const outboxSize = 8192

// outbox is a queue of messages to send. A channel would take all of its room at once, for the collector to scan again and again.
type outbox struct {
	filled wake.Bell

	mu      sync.Mutex
	waiting []link.Message
}

// put drops a message that finds no room.
func (o *outbox) put(m link.Message) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if len(o.waiting) < outboxSize {
		o.waiting = append(o.waiting, m)
		o.filled.Ring()
	}
}

// take waits for the oldest message, unless ctx ends.
func (o *outbox) take(ctx context.Context) (m link.Message, ok bool) {
	select {
	case <-o.filled:
	case <-ctx.Done():
		return m, false
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	if len(o.waiting) == 0 {
		return m, false
	}
	m, o.waiting[0] = o.waiting[0], m
	if o.waiting = o.waiting[1:]; len(o.waiting) > 0 {
		o.filled.Ring()
	}
	return m, true
}
