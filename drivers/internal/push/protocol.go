// Package push receives what cameras post over HTTP. It authenticates them,
// bounds their bodies and keeps replayed records out, so that a protocol is only a parser.
//
// A URL or a body may hold a password. No error here or in a parser quotes
// either, nor wraps a library's error, which might.
package push

import (
	"errors"
	"fmt"
	"time"
)

// Protocol is one maker's way of posting.
type Protocol struct {
	// Parse is pure. Its document is in UTF-8, and is empty if a form held none.
	// Times that name no zone are in zone. An error continues "the camera sent ".
	Parse func(document []byte, zone *time.Location) (Message, error)
	// IsDocument picks the document among a form's fields. It is nil if forms never hold one.
	IsDocument func(Field) bool
	// HeartbeatGap is the least time between replies to heartbeats, for a
	// camera that sends the next as soon as it has one.
	HeartbeatGap time.Duration
}

// Field is one part of a form.
type Field struct{ Name, FileName, ContentType string }

// Kind says what a message is.
type Kind int

const (
	// Alive is any message that shows only that the camera works.
	Alive Kind = iota
	// Car is a record of a car.
	Car
	// MorePictures carries the pictures of an earlier record.
	MorePictures
	// Stored is a record that the camera says it is sending again.
	Stored
)

// Message is one post.
type Message struct {
	Kind Kind
	// Time is by the camera's clock. An Alive message has one only if it is the time of sending.
	Time    time.Time
	Track   string
	Plate   string
	NoPlate bool
	// Confidence is on the camera's scale.
	Confidence Scalar
	// Direction is the camera's word for it. Leaving is for what needs no setting to be understood.
	Direction string
	Leaving   bool
	// Picture is in base64.
	Picture string
	// Reply is the JSON to answer with, if any. It must never open the camera's own relay.
	Reply string
}

var errNoTime = errors.New("a record with no time that can be read, so it cannot be told from a replay; check that the camera sends its capture time")

// NotA is the error for a document that is not in the protocol.
func NotA(what string) error {
	return fmt.Errorf("something that is not %s; check driver and the camera's format", what)
}
