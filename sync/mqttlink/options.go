package mqttlink

import (
	"crypto/tls"
	"log/slog"

	mqtt "github.com/eclipse/paho.mqtt.golang"

	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/internal/credentials"
	"github.com/boomgate/boomgate/sync/link"
)

// maxPacketSize is above what brokers pass by default. A larger message drops
// the connection, and a retained one would do so for ever.
const maxPacketSize = 4 << 20

// Access is what one attempt to connect needs.
type Access struct {
	// URL is as in [config.Broker]. TLS is used only where that asks for it.
	URL                string
	TLS                *tls.Config
	Username, Password string
}

// Load reads the password and certificates of a broker. Its errors begin with the key at fault.
func Load(broker config.Broker) (Access, error) {
	settings, password, err := credentials.Load(broker.Credentials)
	return Access{URL: broker.URL, TLS: settings, Username: broker.Username, Password: password}, err
}

func clientOptions(access Access, session link.Session) *mqtt.ClientOptions {
	options := mqtt.NewClientOptions().
		AddBroker(access.URL).
		SetTLSConfig(access.TLS).
		SetClientID(session.ClientID).
		SetUsername(access.Username).
		SetPassword(access.Password).
		SetProtocolVersion(4).
		SetAutoReconnect(false).
		SetLogger(slog.New(slog.DiscardHandler)). // Its default formats several lines for each message, and throws them away.
		SetConnectTimeout(connectTimeout).
		SetWriteTimeout(writeTimeout).
		SetKeepAlive(keepAlive).
		SetMaxIncomingPacketSize(maxPacketSize).
		SetDefaultPublishHandler(func(_ mqtt.Client, m mqtt.Message) {
			session.Receive(link.Message{Topic: m.Topic(), Payload: m.Payload(), Retain: m.Retained()})
		})
	if session.Will != nil {
		will := session.Will()
		options.SetBinaryWill(will.Topic, will.Payload, 0, will.Retain)
	}
	return options
}
