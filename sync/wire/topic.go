// Package wire defines the MQTT topics and messages that gates and the cloud exchange.
package wire

import "strings"

const gatesPrefix = "boomgate/v1/gates/"

// Channel is one of a gate's topics.
type Channel string

// The channels.
const (
	// Up carries a gate's messages to the cloud.
	Up Channel = "up"
	// Down carries the cloud's messages to a gate.
	Down Channel = "down"
	// Status is the gate's retained [GateStatus], and its will.
	Status Channel = "status"
	// Config is the retained lot file.
	Config Channel = "config"
)

// AnyGate stands for every gate in a subscription.
const AnyGate = "+"

// Topic returns the topic of this channel for a gate.
func (c Channel) Topic(gate string) string {
	return gatesPrefix + gate + "/" + string(c)
}

// SplitTopic is the inverse of [Channel.Topic]. It returns empty strings for any other topic.
func SplitTopic(topic string) (gate string, channel Channel) {
	rest, ours := strings.CutPrefix(topic, gatesPrefix)
	gate, name, complete := strings.Cut(rest, "/")
	if !ours || !complete {
		return "", ""
	}
	return gate, Channel(name)
}
