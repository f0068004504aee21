package pki_test

import (
	"crypto/tls"
	"crypto/x509"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/boomgate/boomgate/internal/pki"
)

const day = 24 * time.Hour

var (
	north  = pki.Identity{Role: pki.Gate, Lot: "central", Name: "north"}
	broker = pki.Identity{Role: pki.Broker}
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newAuthority() *pki.Authority { return must(pki.ParseAuthority(must(pki.NewAuthority("test")))) }

func issued(a *pki.Authority, id pki.Identity, at time.Time) *pki.Own {
	return a.Own(id, nil, func() time.Time { return at })
}

// handshake returns what the client made of the server.
func handshake(t *testing.T, client *tls.Config, server func(*tls.ClientHelloInfo) (*tls.Certificate, error)) error {
	listener := must(tls.Listen("tcp", "127.0.0.1:0", &tls.Config{GetCertificate: server}))
	defer listener.Close()
	go func() {
		if connection, err := listener.Accept(); err == nil {
			_ = connection.(*tls.Conn).Handshake()
			connection.Close()
		}
	}()
	connection := must(net.Dial("tcp", listener.Addr().String()))
	defer connection.Close()
	return tls.Client(connection, client).HandshakeContext(t.Context())
}

func TestAGatesCertificateNamesItAndItsLotAsClientAndServer(t *testing.T) {
	a := newAuthority()
	shown := []*x509.Certificate{must(issued(a, north, time.Now()).Credential()).Certificate}
	for _, usage := range []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth, x509.ExtKeyUsageServerAuth} {
		if id, err := pki.Verify(shown, a.Certificate, usage, time.Now()); id != north || err != nil {
			t.Errorf("it is the %s: %v", id, err)
		}
	}
	if _, err := pki.Verify([]*x509.Certificate{a.Certificate}, a.Certificate, x509.ExtKeyUsageClientAuth, time.Now()); err == nil {
		t.Error("the authority's own certificate passed for somebody's")
	}
}

func TestAClientKnowsItsServerByAuthorityAndIdentity(t *testing.T) {
	a, other, floor := newAuthority(), newAuthority(), time.Date(2040, 1, 1, 0, 0, 0, 0, time.UTC)
	gate := must(issued(a, north, floor).Credential())
	// An impostor can show the authority's certificate, which is no secret.
	borrowed := func(*tls.ClientHelloInfo) (*tls.Certificate, error) {
		chain := must(issued(other, broker, floor).Serve(nil))
		chain.Certificate[1] = a.Certificate.Raw
		return chain, nil
	}
	for name, c := range map[string]struct {
		server           func(*tls.ClientHelloInfo) (*tls.Certificate, error)
		enrolled, pinned bool
	}{
		"the broker":              {issued(a, broker, floor).Serve, true, true},
		"the broker, years on":    {issued(a, broker, floor.Add(9000*day)).Serve, true, true},
		"a broker that expired":   {issued(a, broker, floor.Add(-31*day)).Serve, false, true},
		"a gate":                  {issued(a, north, floor).Serve, false, false},
		"another authority's":     {issued(other, broker, floor).Serve, false, false},
		"one with a borrowed end": {borrowed, false, false},
	} {
		if err := handshake(t, gate.TowardsBroker(&tls.Config{}, floor), c.server); (err == nil) != c.enrolled {
			t.Errorf("%s, to an enrolled gate: %v", name, err)
		}
		if err := handshake(t, pki.Pinned(pki.KeyOf(a.Certificate), pki.Is(broker)), c.server); (err == nil) != c.pinned {
			t.Errorf("%s, by fingerprint: %v", name, err)
		}
	}

	public := other.Own(broker, []string{"mqtt.example.com"}, time.Now)
	named := gate.TowardsBroker(&tls.Config{RootCAs: pki.Pool(other.Certificate), ServerName: "mqtt.example.com"}, floor)
	if err := handshake(t, named, public.Serve); err != nil || len(named.Certificates) != 1 {
		t.Errorf("with authorities of its own: %v", err)
	}
}

func TestARequestMustBeSignedByItsKey(t *testing.T) {
	request := must(pki.NewRequest(must(pki.NewKey())))
	lines := strings.Split(request, "\n")
	lines[2] = strings.Split(must(pki.NewRequest(must(pki.NewKey()))), "\n")[2]
	for _, text := range []string{"", "nonsense", strings.Join(lines, "\n")} {
		if _, err := pki.ParseRequest(text); err == nil {
			t.Errorf("took %q", text)
		}
	}
	must(pki.ParseRequest(strings.ReplaceAll(request, "\n", "\r\n")))
}

func TestAKeyFileIsMadeOnceAndPrivately(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new", "own.key")
	if !must(pki.EnsureKey(path)).Equal(must(pki.EnsureKey(path))) {
		t.Error("the key changed")
	}
	if mode := must(os.Stat(path)).Mode(); mode != 0o600 {
		t.Errorf("its mode is %v", mode)
	}
}
