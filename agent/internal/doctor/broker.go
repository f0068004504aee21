package doctor

import (
	"context"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"net"

	"github.com/eclipse/paho.mqtt.golang/packets"

	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/sync/link"
	"github.com/boomgate/boomgate/sync/mqttlink"
	"github.com/boomgate/boomgate/sync/wire"
)

// checkBroker connects once, as the agent would. With an id of its own, no will
// and nothing to publish, it cannot evict the agent or change its status.
func checkBroker(ctx context.Context, gate *config.Gate) Finding {
	t, broker := topic{check: "broker"}, gate.Cloud.Broker
	if err := mqttlink.Check(broker); err != nil {
		return t.fail("it was not tried: "+err.Error(), "correct that file, and let the agent's user read it")
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	outcome := errors.New("the check was interrupted")
	mqttlink.New(broker).Run(ctx, link.Session{
		// Every broker takes an id of 23 characters.
		ClientID: "boomgate-doctor-" + rand.Text()[:7],
		Topics:   []string{wire.Config.Topic(gate.ID)},
		Up:       func() { outcome = nil; stop() },
		Down:     func(err error) { outcome = err; stop() },
		Receive:  func(link.Message) {},
	})
	if outcome != nil {
		return t.fail(outcome.Error(), mendBroker(outcome))
	}
	return t.ok("%s lets this gate connect and subscribe", broker.URL)
}

func mendBroker(err error) string {
	network, _ := errors.AsType[*net.OpError](err)
	switch {
	case errors.As(err, new(*net.DNSError)):
		return "check the host's name in broker, and this computer's DNS server"
	case errors.As(err, new(x509.HostnameError)):
		return "use the host name that the broker's certificate has"
	case errors.As(err, new(x509.CertificateInvalidError)):
		return "check this computer's clock, and renew the broker's certificate if it has expired"
	case errors.As(err, new(*tls.CertificateVerificationError)):
		return "set ca_file to the authority that signed the broker's certificate"
	case errors.Is(err, packets.ErrorRefusedBadUsernameOrPassword), errors.Is(err, packets.ErrorRefusedNotAuthorised):
		return "check username and password_file against the broker's accounts"
	case network != nil && network.Op == "dial":
		return "check the network cable, the host and port in broker, any firewall, and that the broker is running"
	case network != nil && network.Op == "remote error":
		return "set cert_file and key_file to a certificate that the broker trusts"
	}
	return "check that the port speaks MQTT, that tcp:// or tls:// suits it, and the broker's rules on client certificates and topics"
}
