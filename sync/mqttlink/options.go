package mqttlink

import (
	mqtt "github.com/eclipse/paho.mqtt.golang"

	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/internal/credentials"
	"github.com/boomgate/boomgate/sync/link"
)

// maxPacketSize is above what brokers pass by default. A larger message drops
// the connection, and a retained one would do so for ever.
const maxPacketSize = 4 << 20

// Check reports whether the password and certificates of a broker can be read. It does not connect.
func Check(broker config.Broker) error {
	_, err := clientOptions(broker, link.Session{})
	return err
}

func clientOptions(broker config.Broker, session link.Session) (*mqtt.ClientOptions, error) {
	tlsConfig, password, err := credentials.Load(broker.Credentials)
	if err != nil {
		return nil, err
	}
	options := mqtt.NewClientOptions().
		AddBroker(broker.URL).
		SetTLSConfig(tlsConfig).
		SetClientID(session.ClientID).
		SetUsername(broker.Username).
		SetPassword(password).
		SetProtocolVersion(4).
		SetAutoReconnect(false).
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
	return options, nil
}
