package identity_test

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/binary"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/boomgate/boomgate/agent/internal/gatetest"
	"github.com/boomgate/boomgate/agent/internal/identity"
	"github.com/boomgate/boomgate/agent/internal/lanlink"
	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/internal/pki"
	"github.com/boomgate/boomgate/sync/wire"
)

func lanAuthority() *pki.Authority {
	return gatetest.Must(pki.ParseAuthority(gatetest.Must(pki.NewAuthority("test"))))
}

func lanCredential(a *pki.Authority, role pki.Role, lot, name string) pki.Credential {
	return gatetest.Must(a.IssueForGood(pki.Identity{Role: role, Lot: lot, Name: name}))
}

func lanCircle(t *testing.T, gate, text string) (*identity.Circle, error) {
	dir := t.TempDir()
	lan := &config.LAN{IdentityFile: filepath.Join(dir, "gate.pem")}
	gatetest.Check(t, os.WriteFile(lan.IdentityFile, []byte(text), 0o600))
	circle := identity.NewCircle(&config.Gate{ID: gate, DataDir: dir, LAN: lan})
	return circle, circle.Refresh("central")
}

// lanListener gives a link a listener that is already bound.
type lanListener struct {
	lanlink.TCP
	listener net.Listener
}

func (l lanListener) Listen(context.Context, string) (net.Listener, error) { return l.listener, nil }

// lanServe returns a gate's address, and why each connection to it was refused or ended.
func lanServe(t *testing.T, settings func() (*tls.Config, error)) (string, <-chan error) {
	listener, ended := gatetest.Must(net.Listen("tcp", "127.0.0.1:0")), make(chan error, 16)
	var running sync.WaitGroup
	t.Cleanup(running.Wait)
	running.Go(func() {
		lanlink.Run(t.Context(), lanlink.Options{
			Network: lanListener{listener: listener}, Listen: listener.Addr().String(), TLS: settings, Listening: func(error) {},
			Refused: func(_ net.Addr, cause error) { ended <- cause },
			Serve: func(c *lanlink.Conn) error {
				_, err := c.Receive()
				ended <- err
				return err
			},
		})
	})
	return listener.Addr().String(), ended
}

func lanWant(t *testing.T, what string, err error, text string) {
	t.Helper()
	if (err == nil) != (text == "") || err != nil && !strings.Contains(err.Error(), text) {
		t.Errorf("%s: got %v, want %q", what, err, text)
	}
}

func TestOnlyGatesOfTheLotAreLetInWhateverTheClockSays(t *testing.T) {
	t.Parallel()
	ours := lanAuthority()
	north := gatetest.Must(lanCircle(t, "north", gatetest.Must(lanCredential(ours, pki.Gate, "central", "north").Encode())))
	address, ended := lanServe(t, north.TLS)
	issuedAt := func(year int) pki.Credential {
		c := lanCredential(ours, pki.Gate, "central", "south")
		terms := pki.Terms{Identity: pki.Identity{Role: pki.Gate, Lot: "central", Name: "south"}, Life: 24 * time.Hour}
		c.Certificate = gatetest.Must(ours.Issue(terms, gatetest.Must(pki.PublicKeyOf(c.Certificate)), time.Date(year, 1, 1, 0, 0, 0, 0, time.UTC)))
		return c
	}
	revoked, stranger := lanCredential(ours, pki.Gate, "central", "east"), lanCredential(lanAuthority(), pki.Gate, "central", "south")
	gatetest.Check(t, north.Hear([]string{string(gatetest.Must(ours.Revoke(pki.KeyOf(revoked.Certificate))))}))
	stranger.Authority = ours.Certificate
	for name, c := range map[string]struct {
		shows   pki.Credential
		refusal string
	}{
		"expired":       {issuedAt(1999), ""},
		"not yet begun": {issuedAt(2199), ""},
		"another lot":   {lanCredential(ours, pki.Gate, "annex", "south"), "not a gate of lot central"},
		"the cloud":     {lanCredential(ours, pki.Cloud, "", ""), "not a gate of lot central"},
		"a user":        {lanCredential(ours, pki.User, "", "pricing"), "incompatible key usage"},
		"a stranger":    {stranger, "unknown authority"},
		"revoked":       {revoked, "gate east is revoked"},
	} {
		settings := c.shows.Mutual(func(*x509.Certificate) error { return nil })
		if _, err := lanlink.Probe(t.Context(), lanlink.TCP{}, address, settings); c.refusal == "" {
			lanWant(t, name+" dialling", err, "")
		} else if err == nil {
			t.Errorf("%s was let in", name)
		} else {
			lanWant(t, name+" dialling", <-ended, c.refusal)
		}
		theirs, _ := lanServe(t, func() (*tls.Config, error) { return settings, nil })
		_, err := lanlink.Probe(t.Context(), lanlink.TCP{}, theirs, gatetest.Must(north.TLS()))
		lanWant(t, name+" dialled", err, c.refusal)
	}

	bare := gatetest.Must(north.TLS())
	bare.Certificates = nil
	_, _ = lanlink.Probe(t.Context(), lanlink.TCP{}, address, bare) // What counts is the other end's word.
	lanWant(t, "no certificate", <-ended, "certificate")

	later := gatetest.Must(north.TLS())
	later.NextProtos = []string{"boomgate-lan/2"}
	_, err := tls.Dial("tcp", address, later)
	lanWant(t, "a later protocol, dialling", err, "no application protocol")
	lanWant(t, "a later protocol", <-ended, "install a later boomgate")

	conn := gatetest.Must(tls.Dial("tcp", address, gatetest.Must(north.TLS())))
	defer conn.Close()
	gatetest.Must(conn.Write(binary.BigEndian.AppendUint32([]byte("sixteen bytes..."), wire.MaxMessageSize+1)))
	lanWant(t, "a message that is too long", <-ended, "over the limit of 512 KiB")
}

func TestAnIdentityFileIsReadAsSavedOrRefusedWithItsCause(t *testing.T) {
	t.Parallel()
	authority := lanAuthority()
	file := func(lot, gate string) string {
		return gatetest.Must(lanCredential(authority, pki.Gate, lot, gate).Encode())
	}
	for text, fault := range map[string]string{
		"\ufeff" + strings.ReplaceAll(file("central", "north"), "\n", "\r\n"): "",
		file("central", "south"):                "this is gate north",
		file("annex", "north"):                  "for lot annex",
		file("central", "north")[:900]:          "there is no",
		gatetest.Must(pki.NewAuthority("test")): "belongs on no gate",
	} {
		_, err := lanCircle(t, "north", text)
		lanWant(t, "a file", err, fault)
	}
}
