// Package link holds the contracts between a gate or the cloud and its broker, and between gates.
package link

import "context"

// Link is a pipe, never a ledger: it may lose any message, and keeps none while it is down.
type Link interface {
	// Run connects, and reconnects for as long as it takes, until ctx ends.
	Run(ctx context.Context, session Session)
	// Send queues a message, or drops it if the link is down or backed up. It never blocks.
	Send(Message)
}

// Message is a payload on a topic.
type Message struct {
	Topic   string
	Payload []byte
	// Retain asks the broker to keep the message for later subscribers.
	Retain bool
}

// Session is what a link does on each connection. Its functions must return promptly.
type Session struct {
	// ClientID is unique on the broker.
	ClientID string
	// Topics are the filters to subscribe to.
	Topics []string
	// Will, unless it is nil, gives the message that others receive when the
	// connection ends, cleanly or not.
	Will func() Message

	// Up is called once the subscriptions stand and Send works.
	Up func()
	// Down is called when a connection, or an attempt at one, fails.
	Down func(error)
	// Receive is called for each message, in order.
	Receive func(Message)
}
