// Package broker runs an MQTT broker inside the cloud's process.
package broker

import (
	"errors"
	"fmt"
	"log/slog"
	"net"
	"strconv"
	"time"

	"github.com/nats-io/nats-server/v2/server"
)

const startWithin = 30 * time.Second

// Broker is a NATS server with only its MQTT listener open.
type Broker struct {
	server *server.Server
	door   *door
	// Address is the host and port that it listens on.
	Address string
}

// Start listens on address, and keeps retained messages in dir. Without security it lets anybody do anything.
func Start(address, dir string, security *Security, log *slog.Logger) (*Broker, error) {
	listen, err := net.ResolveTCPAddr("tcp", address)
	if err != nil {
		return nil, err
	}
	if listen.Port == 0 {
		listen.Port = server.RANDOM_PORT
	}
	options := &server.Options{
		ServerName: "boomgate", DontListen: true, NoSigs: true,
		JetStream: true, StoreDir: dir,
		MQTT: server.MQTTOpts{Host: "0.0.0.0", Port: listen.Port},
	}
	if listen.IP != nil {
		options.MQTT.Host = listen.IP.String()
	}
	logs := logger{log: log.With("part", "broker"), fatal: make(chan error, 1)}
	b := &Broker{}
	if security != nil {
		b.door = security.fit(options, logs.log)
	}
	if b.server, err = server.NewServer(options); err != nil {
		return nil, err
	}
	if b.door != nil {
		b.door.server = b.server
	}
	b.server.SetLogger(logs, false, false)
	b.server.Start()
	if err := b.await(logs.fatal); err != nil {
		b.Stop()
		return nil, fmt.Errorf("cannot start the embedded broker on %s: %w", address, err)
	}
	return b, nil
}

func (b *Broker) await(fatal <-chan error) error {
	select {
	case err := <-fatal:
		return err
	default:
	}
	if !b.server.ReadyForConnections(startWithin) {
		return errors.New("it did not become ready")
	}
	status, err := b.server.Varz(nil)
	if err == nil {
		b.Address = net.JoinHostPort(status.MQTT.Host, strconv.Itoa(status.MQTT.Port))
	}
	return err
}

func (b *Broker) Stop() {
	b.server.Shutdown()
	b.server.WaitForShutdown()
}

// logger passes on what an operator can act on. The server reports a failure to start only through its log.
type logger struct {
	log   *slog.Logger
	fatal chan error
}

func (logger) Noticef(string, ...any)           {}
func (logger) Debugf(string, ...any)            {}
func (logger) Tracef(string, ...any)            {}
func (l logger) Warnf(format string, v ...any)  { l.log.Warn(fmt.Sprintf(format, v...)) }
func (l logger) Errorf(format string, v ...any) { l.log.Error(fmt.Sprintf(format, v...)) }

func (l logger) Fatalf(format string, v ...any) {
	select {
	case l.fatal <- fmt.Errorf(format, v...):
	default:
		l.Errorf(format, v...)
	}
}
