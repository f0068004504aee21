package mqttlink

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"os"

	mqtt "github.com/eclipse/paho.mqtt.golang"

	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/internal/secret"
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
	tlsConfig, err := loadTLS(broker)
	if err != nil {
		return nil, err
	}
	options := mqtt.NewClientOptions().
		AddBroker(broker.URL).
		SetTLSConfig(tlsConfig).
		SetClientID(session.ClientID).
		SetUsername(broker.Username).
		SetProtocolVersion(4).
		SetAutoReconnect(false).
		SetConnectTimeout(connectTimeout).
		SetWriteTimeout(writeTimeout).
		SetKeepAlive(keepAlive).
		SetMaxIncomingPacketSize(maxPacketSize).
		SetDefaultPublishHandler(func(_ mqtt.Client, m mqtt.Message) {
			session.Receive(link.Message{Topic: m.Topic(), Payload: m.Payload(), Retain: m.Retained()})
		})
	if broker.PasswordFile != "" {
		password, err := secret.Read(broker.PasswordFile)
		if err != nil {
			return nil, fmt.Errorf("password_file: %w", err)
		}
		options.SetPassword(password)
	}
	if session.Will != nil {
		will := session.Will()
		options.SetBinaryWill(will.Topic, will.Payload, 0, will.Retain)
	}
	return options, nil
}

func loadTLS(broker config.Broker) (*tls.Config, error) {
	tlsConfig := &tls.Config{MinVersion: tls.VersionTLS12}
	if broker.CAFile != "" {
		authorities, err := os.ReadFile(broker.CAFile)
		if err != nil {
			return nil, fmt.Errorf("ca_file: %w", err)
		}
		tlsConfig.RootCAs = x509.NewCertPool()
		if !tlsConfig.RootCAs.AppendCertsFromPEM(authorities) {
			return nil, fmt.Errorf("ca_file: %s holds no PEM certificate", broker.CAFile)
		}
	}
	if broker.CertFile != "" {
		certificate, err := tls.LoadX509KeyPair(broker.CertFile, broker.KeyFile)
		if err != nil {
			return nil, fmt.Errorf("cert_file and key_file: %w", err)
		}
		tlsConfig.Certificates = []tls.Certificate{certificate}
	}
	return tlsConfig, nil
}
