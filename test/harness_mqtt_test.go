package test

import (
	"crypto/rand"
	"errors"
	"fmt"
	"testing"
	"time"

	mqtt "github.com/eclipse/paho.mqtt.golang"

	"github.com/boomgate/boomgate/sync/wire"
)

func gateTopic(gateID, channel string) string { return "boomgate/v1/gates/" + gateID + "/" + channel }

func finish(token mqtt.Token) error {
	if !token.WaitTimeout(patience) {
		return errors.New("the broker did not answer")
	}
	return token.Error()
}

// dial connects a plain MQTT client, such as an operator's tool.
func dial(t *testing.T, brokerURL string) mqtt.Client {
	t.Helper()
	client := mqtt.NewClient(mqtt.NewClientOptions().AddBroker(brokerURL).SetClientID(rand.Text()).SetAutoReconnect(false))
	must(t, finish(client.Connect()))
	t.Cleanup(func() { client.Disconnect(0) })
	return client
}

func publish(t *testing.T, brokerURL, topic string, retain bool, payload []byte) {
	t.Helper()
	must(t, finish(dial(t, brokerURL).Publish(topic, 1, retain, payload)))
}

// subscribe returns a topic's messages from now on, beginning with its retained one.
func subscribe(t *testing.T, client mqtt.Client, topic string) <-chan mqtt.Message {
	t.Helper()
	messages := make(chan mqtt.Message, 4096)
	must(t, finish(client.Subscribe(topic, 0, func(_ mqtt.Client, m mqtt.Message) { messages <- m })))
	return messages
}

// awaitRetainedStatus waits until the broker gives a new subscriber a status that passes a check.
func (g *gate) awaitRetainedStatus(brokerURL string, check func(wire.GateStatus) error) {
	t := g.t
	t.Helper()
	eventually(t, func() error {
		client := dial(t, brokerURL)
		defer client.Disconnect(0)
		select {
		case m := <-subscribe(t, client, gateTopic(g.id, "status")):
			if m.Retained() {
				return check(decode[wire.GateStatus](t, string(m.Payload())))
			}
		case <-time.After(time.Second):
		}
		return fmt.Errorf("the broker retains no status of gate %s", g.id)
	})
}
