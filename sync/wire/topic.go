// Package wire defines the MQTT topics and messages that gates and the cloud exchange.
package wire

import "strings"

const (
	gatesPrefix = "boomgate/v1/gates/"
	lotsPrefix  = "boomgate/v1/lots/"
)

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
	return split[Channel](topic, gatesPrefix)
}

// LotChannel is one of a lot's topics.
type LotChannel string

// The lot channels.
const (
	// ConfigSet carries an operator's lot file to the cloud.
	ConfigSet LotChannel = "config/set"
	// ConfigResult carries the cloud's answer.
	ConfigResult LotChannel = "config/result"
)

// AnyLot stands for every lot in a subscription.
const AnyLot = "+"

// Topic returns the topic of this channel for a lot.
func (c LotChannel) Topic(lot string) string {
	return lotsPrefix + lot + "/" + string(c)
}

// SplitLotTopic is the inverse of [LotChannel.Topic]. It returns empty strings for any other topic.
func SplitLotTopic(topic string) (lot string, channel LotChannel) {
	return split[LotChannel](topic, lotsPrefix)
}

func split[C ~string](topic, prefix string) (id string, channel C) {
	rest, ours := strings.CutPrefix(topic, prefix)
	id, name, complete := strings.Cut(rest, "/")
	if !ours || !complete {
		return "", ""
	}
	return id, C(name)
}
