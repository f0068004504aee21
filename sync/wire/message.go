package wire

import (
	"bytes"
	"encoding/json"
	"fmt"
)

// MaxMessageSize is the most bytes that a message may have. Brokers must pass this much.
const MaxMessageSize = 512 << 10

// Record is one fact, as JSON. This package and its neighbours never look inside.
type Record = json.RawMessage

// Message is what travels on [Up] and [Down]. One field is set; a message in
// which none is comes from a later version, and is ignored.
type Message struct {
	Have   *Have   `json:"have,omitempty"`
	Facts  *Facts  `json:"facts,omitempty"`
	Urgent *Urgent `json:"urgent,omitempty"`
	Stored *Stored `json:"stored,omitempty"`

	// AskKey goes up, and Key answers it.
	AskKey *AskKey `json:"ask_key,omitempty"`
	Key    *Key    `json:"key,omitempty"`

	// Standing passes only between the gates of a lot.
	Standing *Standing `json:"standing,omitempty"`

	// These go down, and ask something of the gate's lanes.
	Watch   *Watch   `json:"watch,omitempty"`
	Prepare *Prepare `json:"prepare,omitempty"`
	Command *Command `json:"command,omitempty"`
	Fetch   *Fetch   `json:"fetch,omitempty"`

	// These go up, and answer them.
	Live  *LiveLanes `json:"live,omitempty"`
	Ready *Ready     `json:"ready,omitempty"`
	Done  *Done      `json:"done,omitempty"`
	Chunk *Chunk     `json:"chunk,omitempty"`
}

// Have tells the other side how much of its feed is safely stored. It is always answered with [Facts].
type Have struct {
	Position Position `json:"position"`
	// Ask requests the other side's Have too.
	Ask bool `json:"ask,omitempty"`
	// Ping goes with Ask, and means something only to its sender. The Have that answers repeats it as Pong.
	Ping uint64 `json:"ping,omitempty"`
	Pong uint64 `json:"pong,omitempty"`
	// Clock is the sender's time. It goes with Pong, by which the receiver knows how old it can be.
	Clock *Clock `json:"clock,omitempty"`
	// Unsettled lists groups that the sender may hold only part of. Those that differ are sent back whole, as [Urgent].
	Unsettled []Digest `json:"unsettled,omitempty"`
}

// Facts carries the next batch of the sender's feed, which may be empty.
type Facts struct {
	// Answers repeats the receiver's position. The batch is for a receiver that is still there.
	Answers Position `json:"answers"`
	// To is the receiver's position once it has stored the batch.
	To      Position `json:"to"`
	Records []Record `json:"records,omitempty"`
}

// Urgent carries facts ahead of the feed, and moves no position.
type Urgent struct {
	// Serial, unless it is 0, asks for a [Stored] in return.
	Serial  uint64   `json:"serial,omitempty"`
	Records []Record `json:"records"`
}

// Stored says that the facts of an [Urgent] are committed.
type Stored struct {
	Serial uint64 `json:"serial"`
}

// Encode returns the message as JSON. It fails only if a record is not JSON.
func (m Message) Encode() ([]byte, error) {
	var buffer bytes.Buffer
	encoder := json.NewEncoder(&buffer)
	// Escaping would change records' bytes, which hashes and seals cover.
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(m)
	if buffer.Len() > MaxMessageSize {
		// A broker would drop the sender for it, and the cloud's one connection serves every gate.
		return nil, fmt.Errorf("the message would be over the limit of %d KiB", MaxMessageSize>>10)
	}
	return buffer.Bytes(), err
}

// Decode reads a message.
func Decode(payload []byte) (Message, error) {
	if len(payload) > MaxMessageSize {
		return Message{}, fmt.Errorf("the message is over the limit of %d KiB", MaxMessageSize>>10)
	}
	var m Message
	if err := json.Unmarshal(payload, &m); err != nil {
		return Message{}, fmt.Errorf("the message is malformed: %w", err)
	}
	return m, nil
}
