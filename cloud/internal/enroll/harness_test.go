package enroll_test

import (
	"crypto/tls"
	"errors"
	"net"
	"net/url"
	"strings"
	"testing"
	"time"

	mqtt "github.com/eclipse/paho.mqtt.golang"
	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

// patience is only ever used up by a test that fails.
const patience = 30 * time.Second

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// got takes the result of a call that must succeed: got(f())(t).
func got[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		must(t, err)
		return value
	}
}

func errorOf[T any](_ T, err error) error { return err }

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Fatalf("got %v, want an error with %q", err, text)
	}
}

func wantSet(t *testing.T, what string, have []string, wanted ...string) {
	t.Helper()
	if diff := cmp.Diff(wanted, have, cmpopts.EquateEmpty(), cmpopts.SortSlices(strings.Compare)); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

const root = "boomgate/v1/"

// client is a plain MQTT client. Its topics are given without the root.
type client struct {
	mqtt.Client
	t      *testing.T
	socket net.Conn
	inbox  chan mqtt.Message
	lost   chan struct{}
}

// party is all that somebody needs to connect.
type party struct {
	broker, id string
	// tls is nil for plain TCP.
	tls *tls.Config
	// will is the topic of a retained will, if there is one.
	will string
}

func (p party) as(id string) party { p.id = id; return p }

func (p party) connect(t *testing.T) (*client, error) {
	c := &client{t: t, inbox: make(chan mqtt.Message, 1000), lost: make(chan struct{})}
	options := mqtt.NewClientOptions().AddBroker(p.broker).SetClientID(p.id).SetProtocolVersion(4).SetAutoReconnect(false).
		SetDefaultPublishHandler(func(_ mqtt.Client, m mqtt.Message) { c.inbox <- m }).
		SetConnectionLostHandler(func(mqtt.Client, error) { close(c.lost) }).
		SetCustomOpenConnectionFn(func(address *url.URL, _ mqtt.ClientOptions) (_ net.Conn, err error) {
			if c.socket, err = net.Dial("tcp", address.Host); err != nil || p.tls == nil {
				return c.socket, err
			}
			return tls.Client(c.socket, p.tls), nil
		})
	if p.will != "" {
		options.SetWill(root+p.will, "probe will", 0, true)
	}
	c.Client = mqtt.NewClient(options)
	t.Cleanup(func() { c.Disconnect(0) })
	return c, finish(c.Connect())
}

func finish(token mqtt.Token) error {
	if !token.WaitTimeout(patience) {
		return errors.New("the broker did not answer")
	}
	return token.Error()
}

// ask subscribes, whatever the broker answers: one refuses a filter, and another grants it and delivers nothing.
func (c *client) ask(filters ...string) *client {
	for _, filter := range filters {
		must(c.t, finish(c.Subscribe(filter, 0, nil)))
	}
	return c
}

func (c *client) send(topic string, retain bool, text string) {
	must(c.t, finish(c.Publish(root+topic, 0, retain, text)))
}

// heard returns the topics of the probes that arrive before a fence does.
func (c *client) heard() (topics []string) {
	c.t.Helper()
	for {
		select {
		case m := <-c.inbox:
			if text := string(m.Payload()); text == "fence" {
				return topics
			} else if strings.HasPrefix(text, "probe") || !strings.HasPrefix(m.Topic(), root) {
				topics = append(topics, strings.TrimPrefix(m.Topic(), root))
			}
		case <-c.lost:
			c.t.Fatal("the client was cut off")
		case <-time.After(patience):
			c.t.Fatalf("no fence came after %q", topics)
		}
	}
}

func (c *client) awaitLoss() {
	c.t.Helper()
	select {
	case <-c.lost:
	case <-time.After(patience):
		c.t.Fatal("the connection was not cut")
	}
}
