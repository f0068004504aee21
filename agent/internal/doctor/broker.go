package doctor

import (
	"context"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"net"

	"github.com/eclipse/paho.mqtt.golang/packets"

	"github.com/boomgate/boomgate/agent/internal/identity"
	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/sync/link"
	"github.com/boomgate/boomgate/sync/mqttlink"
	"github.com/boomgate/boomgate/sync/wire"
)

func checkCloud(ctx context.Context, gate *config.Gate, stopped bool) []Finding {
	t := topic{check: "broker"}
	switch access, held, err := identity.Access(gate); {
	case err != nil:
		return []Finding{t.fail("it was not tried: "+err.Error(), "correct that, and let the agent's user read every file")}
	case held == nil:
		// Every broker takes an id of 23 characters.
		return []Finding{checkBroker(ctx, gate, access, "boomgate-doctor-"+rand.Text()[:7])}
	case stopped:
		return []Finding{checkEnrollment(ctx, held), checkBroker(ctx, gate, access, held.CommonName()+":doctor")}
	default:
		// Mosquitto gives every connection of one certificate the same id.
		return []Finding{checkEnrollment(ctx, held), t.ok("%s is left to the running agent, which has an alarm if it cannot connect", access.URL)}
	}
}

// checkBroker connects once, as the agent would. With an id of its own, no will
// and nothing to publish, it cannot evict the agent or change its status.
func checkBroker(ctx context.Context, gate *config.Gate, access mqttlink.Access, clientID string) Finding {
	t := topic{check: "broker"}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	outcome := errors.New("the check was interrupted")
	mqttlink.NewWith(func() (mqttlink.Access, error) { return access, nil }).Run(ctx, link.Session{
		ClientID: clientID,
		Topics:   []string{wire.Config.Topic(gate.ID)},
		Up:       func() { outcome = nil; stop() },
		Down:     func(err error) { outcome = err; stop() },
		Receive:  func(link.Message) {},
	})
	if outcome != nil {
		return t.fail(outcome.Error(), mendBroker(outcome))
	}
	return t.ok("%s lets this gate connect and subscribe", access.URL)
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
		return "check username and password_file against the broker's accounts, or that the gate's certificate is not revoked"
	case network != nil && network.Op == "dial":
		return "check the network cable, the host and port in broker, any firewall, and that the broker is running"
	case network != nil && network.Op == "remote error":
		return "enroll the gate, or set cert_file and key_file to a certificate that the broker trusts"
	}
	return "check that the port speaks MQTT, that tcp:// or tls:// suits it, and the broker's rules on client certificates and topics"
}
