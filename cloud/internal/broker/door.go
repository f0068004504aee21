package broker

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"log/slog"
	"math"
	"strings"
	"sync"
	"time"

	"github.com/nats-io/nats-server/v2/server"

	"github.com/boomgate/boomgate/cloud/internal/acl"
	"github.com/boomgate/boomgate/internal/pki"
)

// handshakeSeconds allows for a gate on a poor mobile link. The server's own limit is 2.
const handshakeSeconds = 10

// Security has the broker speak TLS, and let in only those whom the rules given to Enforce name.
type Security struct {
	Authority *pki.Authority
	// Hosts are the names that operators' clients know the broker by.
	Hosts []string
	Now   func() time.Time
}

// door decides from memory, so gates can connect while the database is away.
type door struct {
	server *server.Server
	log    *slog.Logger

	mu    sync.Mutex
	rules acl.Rules
	// admitted is by the server's number for each connection.
	admitted map[uint64]admission
}

type admission struct {
	holder pki.Identity
	grant  acl.Grant
}

func (s *Security) fit(options *server.Options, log *slog.Logger) *door {
	d := &door{log: log, admitted: map[uint64]admission{}}
	options.CustomClientAuthentication = d
	options.MQTT.TLSTimeout, options.MQTT.AuthTimeout = handshakeSeconds, handshakeSeconds
	options.MQTT.TLSConfig = &tls.Config{
		MinVersion: tls.VersionTLS12, Time: s.Now,
		ClientAuth: tls.RequireAndVerifyClientCert, ClientCAs: pki.Pool(s.Authority.Certificate),
		GetCertificate: s.Authority.Own(pki.Identity{Role: pki.Broker}, s.Hosts, s.Now).Serve,
	}
	return d
}

// Check is called by the server before a client may take over a session or leave a will.
func (d *door) Check(client server.ClientAuthentication) bool {
	state := client.GetTLSConnectionState()
	if state == nil || len(state.PeerCertificates) == 0 {
		return false
	}
	grant, err := d.admit(client.GetID(), state.PeerCertificates[0])
	if err != nil {
		d.log.Warn("refused a client", "address", client.RemoteAddress().String(), "error", err)
		return false
	}
	client.RegisterUser(&server.User{Permissions: &server.Permissions{Publish: subjects(grant.Write), Subscribe: subjects(grant.Read)}})
	return true
}

func (d *door) admit(connection uint64, certificate *x509.Certificate) (acl.Grant, error) {
	holder, err := pki.IdentityOf(certificate)
	if err != nil {
		return acl.Grant{}, err
	}
	// This is the only way to learn an MQTT client id.
	open, err := d.server.Connz(&server.ConnzOptions{CID: connection})
	if err != nil || len(open.Conns) != 1 {
		return acl.Grant{}, errors.Join(errors.New("it has gone"), err)
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	grant, err := d.rules.Admit(holder, pki.KeyOf(certificate), open.Conns[0].MQTTClient)
	if err == nil {
		d.admitted[connection] = admission{holder, grant}
	}
	return grant, err
}

var toSubject = strings.NewReplacer("/", ".", "+", "*", "#", ">")

func subjects(filters []string) *server.SubjectPermission {
	if len(filters) == 0 {
		// The server takes an empty list to allow everything.
		return &server.SubjectPermission{Deny: []string{">"}}
	}
	permission := &server.SubjectPermission{}
	for _, filter := range filters {
		permission.Allow = append(permission.Allow, toSubject.Replace(filter))
		// In MQTT "a/#" matches "a" too, which the server checks apart.
		if parent, wide := strings.CutSuffix(filter, "/#"); wide {
			permission.Allow = append(permission.Allow, toSubject.Replace(parent))
		}
	}
	return permission
}

// Enforce puts rules in force on a broker that was started with Security. It cuts every
// connection whose grant they change; one that still has a grant gets it by connecting again.
func (b *Broker) Enforce(rules acl.Rules) error {
	d := b.door
	d.mu.Lock()
	defer d.mu.Unlock()
	d.rules = rules
	open, err := d.server.Connz(&server.ConnzOptions{Limit: math.MaxInt32})
	if err != nil {
		return err
	}
	standing := map[uint64]admission{}
	for _, connection := range open.Conns {
		switch was, admitted := d.admitted[connection.Cid]; {
		case !admitted:
		case was.grant.Equal(rules[was.holder]):
			standing[connection.Cid] = was
		default:
			d.log.Info("cut a connection whose rights have changed", "client", was.holder.String())
			_ = d.server.DisconnectClientByID(connection.Cid) // It fails only if the client has gone.
		}
	}
	d.admitted = standing
	return nil
}
