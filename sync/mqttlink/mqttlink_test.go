package mqttlink_test

import (
	"context"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/eclipse/paho.mqtt.golang/packets"

	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/sync/link"
	"github.com/boomgate/boomgate/sync/mqttlink"
)

const patience = 30 * time.Second

// scripted is a link whose broker the test plays, packet by packet.
type scripted struct {
	t *testing.T
	link.Link
	listener *net.TCPListener
	conn     net.Conn
	events   chan string
	stop     context.CancelFunc
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func start(t *testing.T, broker config.Broker) *scripted {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	check(t, err)
	check(t, listener.SetDeadline(time.Now().Add(patience)))
	broker.URL = "tcp://" + listener.Addr().String()
	ctx, stop := context.WithCancel(t.Context())
	s := &scripted{t: t, Link: mqttlink.New(broker), listener: listener, events: make(chan string, 100), stop: stop}
	var running sync.WaitGroup
	t.Cleanup(func() { listener.Close(); running.Wait() })
	running.Go(func() {
		s.Run(ctx, link.Session{
			ClientID: "north", Topics: []string{"down"},
			Will:    func() link.Message { return link.Message{Topic: "status", Payload: []byte("gone"), Retain: true} },
			Up:      func() { s.events <- "up" },
			Down:    func(err error) { s.events <- "down: " + err.Error() },
			Receive: func(m link.Message) { s.events <- m.Topic + ": " + string(m.Payload) },
		})
	})
	return s
}

func next[P packets.ControlPacket](s *scripted) P {
	s.t.Helper()
	packet, err := packets.ReadPacket(s.conn)
	check(s.t, err)
	wanted, ok := packet.(P)
	if !ok {
		s.t.Fatalf("got %v, want a %T", packet, wanted)
	}
	return wanted
}

// accept lets the link connect, and answers its subscription with a code.
func (s *scripted) accept(code byte) *packets.ConnectPacket {
	s.t.Helper()
	conn, err := s.listener.Accept()
	check(s.t, err)
	s.t.Cleanup(func() { conn.Close() })
	check(s.t, conn.SetDeadline(time.Now().Add(patience)))
	s.conn = conn
	connect := next[*packets.ConnectPacket](s)
	check(s.t, packets.NewControlPacket(packets.Connack).Write(conn))
	id := next[*packets.SubscribePacket](s).MessageID
	answer := packets.SubackPacket{FixedHeader: packets.FixedHeader{MessageType: packets.Suback}, MessageID: id, ReturnCodes: []byte{code}}
	check(s.t, answer.Write(conn))
	return connect
}

func (s *scripted) expect(want string) {
	s.t.Helper()
	select {
	case got := <-s.events:
		if !strings.Contains(got, want) {
			s.t.Fatalf("got %q, want %q", got, want)
		}
	case <-time.After(patience):
		s.t.Fatalf("no %q", want)
	}
}

func TestALinkReconnectsAndKeepsNothingMeanwhile(t *testing.T) {
	password := filepath.Join(t.TempDir(), "password")
	check(t, os.WriteFile(password, []byte("sesame\r\n"), 0o600))
	s := start(t, config.Broker{Credentials: config.Credentials{Username: "gate", PasswordFile: password}})
	if c := s.accept(0); !c.CleanSession || string(c.Password) != "sesame" || string(c.WillMessage) != "gone" || !c.WillRetain {
		t.Errorf("connected with %v", c)
	}
	s.expect("up")
	s.conn.Close()
	s.expect("connection lost")
	s.Send(link.Message{Topic: "while down"})

	s.accept(0)
	s.expect("up")
	s.Send(link.Message{Topic: "while up"})
	if sent := next[*packets.PublishPacket](s); sent.TopicName != "while up" || sent.Qos != 0 {
		t.Errorf("sent %v", sent)
	}
	publish := packets.PublishPacket{FixedHeader: packets.FixedHeader{MessageType: packets.Publish}, TopicName: "down", Payload: []byte("hello")}
	check(t, publish.Write(s.conn))
	s.expect("down: hello")

	s.stop()
	if will := next[*packets.PublishPacket](s); string(will.Payload) != "gone" || !will.Retain {
		t.Errorf("left with %v", will)
	}
}

func TestARefusedSubscriptionIsAFailure(t *testing.T) {
	s := start(t, config.Broker{})
	s.accept(0x80)
	s.expect("cannot subscribe to down: the broker refused")
}

func TestCheckNamesTheKey(t *testing.T) {
	missing, junk := filepath.Join(t.TempDir(), "missing"), filepath.Join(t.TempDir(), "junk")
	check(t, os.WriteFile(junk, []byte("junk"), 0o600))
	for want, credentials := range map[string]config.Credentials{
		"password_file: open":      {PasswordFile: missing},
		"ca_file: open":            {CAFile: missing},
		"holds no PEM certificate": {CAFile: junk},
		"cert_file and key_file":   {CertFile: junk, KeyFile: junk},
	} {
		if _, err := mqttlink.Load(config.Broker{Credentials: credentials}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
