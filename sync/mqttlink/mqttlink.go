// Package mqttlink is a [link.Link] to an MQTT 3.1.1 broker.
//
// It uses QoS 0 and clean sessions throughout. A broker's acknowledgement does
// not mean that a message was stored or delivered, so nothing is gained by asking for one.
package mqttlink

import (
	"context"
	"errors"
	"fmt"
	"net"
	"sync/atomic"
	"time"

	"github.com/cenkalti/backoff/v5"
	mqtt "github.com/eclipse/paho.mqtt.golang"
	"github.com/eclipse/paho.mqtt.golang/packets"

	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/internal/wake"
	"github.com/boomgate/boomgate/sync/link"
)

const (
	connectTimeout = 5 * time.Second
	writeTimeout   = 10 * time.Second
	keepAlive      = 15 * time.Second
	farewell       = time.Second
	// With jitter of a quarter either way, attempts are at most 5 s apart.
	firstRetry, longestRetry, retryJitter = 200 * time.Millisecond, 4 * time.Second, 0.25
	// steady is how long a connection must last to reset the back-off, so that
	// two clients with one id do not evict each other in a tight loop.
	steady = 5 * time.Second
	// subscriptionRefused is the SUBACK code that paho does not report as an error.
	subscriptionRefused = 0x80
)

type mqttLink struct {
	access func() (Access, error)
	// outbox belongs to one connection, and is nil between connections.
	outbox atomic.Pointer[outbox]
}

// New returns a link to a broker. The password and certificates are read at
// each attempt to connect, so they can be replaced while it runs.
func New(broker config.Broker) link.Link {
	return NewWith(func() (Access, error) { return Load(broker) })
}

// NewWith returns a link that asks, at each attempt to connect, which broker to reach and how.
func NewWith(access func() (Access, error)) link.Link {
	return &mqttLink{access: access}
}

func (l *mqttLink) Send(m link.Message) {
	if box := l.outbox.Load(); box != nil {
		box.put(m)
	}
}

func (l *mqttLink) Run(ctx context.Context, session link.Session) {
	retry := &backoff.ExponentialBackOff{
		InitialInterval: firstRetry, MaxInterval: longestRetry, RandomizationFactor: retryJitter, Multiplier: 2,
	}
	for {
		began := time.Now()
		wasUp, err := l.connection(ctx, session)
		if ctx.Err() != nil {
			return
		}
		session.Down(err)
		lasted := time.Since(began)
		if wasUp && lasted > steady {
			retry.Reset()
		}
		pause := retry.NextBackOff()
		if !wasUp {
			pause -= lasted
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return
		}
	}
}

// connection runs one client from connect to loss. paho's own reconnection has
// no jitter and does not resubscribe, and a client is not safe to reuse.
func (l *mqttLink) connection(ctx context.Context, session link.Session) (wasUp bool, err error) {
	access, err := l.access()
	defer func() {
		if access.URL != "" {
			err = fmt.Errorf("broker %s: %w", access.URL, err)
		}
	}()
	if err != nil {
		return false, err
	}
	options := clientOptions(access, session)
	alive, lose := context.WithCancelCause(ctx)
	defer lose(nil)
	options.SetConnectionLostHandler(func(_ mqtt.Client, err error) { lose(fmt.Errorf("connection lost: %w", explain(err))) })

	client := mqtt.NewClient(options)
	defer client.Disconnect(uint(farewell.Milliseconds()))
	if err := await(alive, client.Connect(), connectTimeout); err != nil {
		return false, explain(err)
	}
	box := &outbox{filled: wake.NewBell()}
	l.outbox.Store(box)
	defer l.outbox.Store(nil)
	if err := subscribe(alive, client, session.Topics); err != nil {
		return false, err
	}
	session.Up()

	for alive.Err() == nil {
		if m, ok := box.take(alive); ok {
			if err := await(alive, publish(client, m), writeTimeout); err != nil {
				lose(fmt.Errorf("cannot send: %w", err))
			}
		}
	}
	if ctx.Err() != nil && session.Will != nil {
		// A broker discards the will of a client that leaves politely.
		publish(client, session.Will()).WaitTimeout(farewell)
	}
	return true, context.Cause(alive)
}

func publish(client mqtt.Client, m link.Message) mqtt.Token {
	return client.Publish(m.Topic, 0, m.Retain, m.Payload)
}

// explain says what to do about a refusal. It drops a network error's local port, which would make each retry look like news.
func explain(err error) error {
	if errors.Is(err, packets.ErrorRefusedNotAuthorised) || errors.Is(err, packets.ErrorRefusedBadUsernameOrPassword) {
		return fmt.Errorf("%w; check the user name and password, or the certificate", err)
	}
	if op, ok := errors.AsType[*net.OpError](err); ok && op.Source != nil {
		return op.Err
	}
	return err
}

func subscribe(ctx context.Context, client mqtt.Client, topics []string) error {
	for _, topic := range topics {
		token := client.Subscribe(topic, 0, nil)
		if err := await(ctx, token, connectTimeout); err != nil {
			return fmt.Errorf("cannot subscribe to %s: %w", topic, err)
		}
		if granted, ok := token.(*mqtt.SubscribeToken); ok && granted.Result()[topic] == subscriptionRefused {
			return fmt.Errorf("cannot subscribe to %s: the broker refused; check its access rules", topic)
		}
	}
	return nil
}

// await never trusts a token to finish: some of paho's do not.
func await(ctx context.Context, token mqtt.Token, limit time.Duration) error {
	select {
	case <-token.Done():
		return token.Error()
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-time.After(limit):
		return errors.New("no answer in " + limit.String())
	}
}
