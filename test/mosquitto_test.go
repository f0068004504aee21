//go:build services

package test

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"fmt"
	"net"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/boomgate/boomgate/internal/sim/rig"
	"github.com/boomgate/boomgate/internal/sim/services"
)

func TestStockMosquittoPubChangesAPrice(t *testing.T) {
	t.Parallel()
	broker := startLoneBroker(t)
	g := startUnsyncedGate(t, broker, rig.Lot{})
	g.enter("EARLIER")

	file := filepath.Join(t.TempDir(), "lot.toml")
	writeFile(t, file, string(rig.Lot{Version: 2, Price: "9.00"}.Text()))
	host, port, err := net.SplitHostPort(strings.TrimPrefix(broker, "tcp://"))
	must(t, err)
	command := exec.CommandContext(t.Context(), "mosquitto_pub", "-h", host, "-p", port, "-r", "-t", "boomgate/v1/gates/north/config", "-f", file)
	if output, err := command.CombinedOutput(); err != nil {
		t.Fatalf("mosquitto_pub: %v: %s", err, output)
	}

	g.awaitVersion(2)
	g.enter("LATER")
	must(t, same("the new fee", g.drive("out", "LATER", "unpaid").Due, 900))
	must(t, same("the old fee", g.drive("out", "EARLIER", "unpaid").Due, fee))
}

type certificate struct {
	certFile, keyFile string
	template          *x509.Certificate
	key               *ecdsa.PrivateKey
}

// issue makes a certificate for loopback or, given no authority, an authority.
func issue(t *testing.T, name string, authority *certificate) *certificate {
	t.Helper()
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	must(t, err)
	dir := t.TempDir()
	c := &certificate{filepath.Join(dir, "cert.pem"), filepath.Join(dir, "key.pem"), &x509.Certificate{
		Subject: pkix.Name{CommonName: name}, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
		NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(time.Hour),
		BasicConstraintsValid: true, IsCA: authority == nil,
	}, key}
	if authority == nil {
		authority = c
	}
	signed, err := x509.CreateCertificate(rand.Reader, c.template, authority.template, key.Public(), authority.key)
	must(t, err)
	private, err := x509.MarshalPKCS8PrivateKey(key)
	must(t, err)
	writeFile(t, c.certFile, string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: signed})))
	writeFile(t, c.keyFile, string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private})))
	return c
}

func TestTLSAndCredentialsAgainstMosquitto(t *testing.T) {
	t.Parallel()
	authority, stranger := issue(t, "authority", nil), issue(t, "stranger", nil)
	server := issue(t, "broker", authority)
	const password, wrongPassword = "correct horse", "battery staple"
	mosquitto := startMosquitto(t, services.MosquittoOptions{
		CertFile: server.certFile, KeyFile: server.keyFile, ClientCAFile: authority.certFile,
		Passwords: map[string]string{"cloud": password, "north": password},
	})
	credentials := func(user, password string, trusted, issuer *certificate) string {
		passwordFile, own := filepath.Join(t.TempDir(), "password"), issue(t, user, issuer)
		writeFile(t, passwordFile, password+"\n")
		return fmt.Sprintf("username = %q\npassword_file = %q\nca_file = %q\ncert_file = %q\nkey_file = %q\n",
			user, passwordFile, trusted.certFile, own.certFile, own.keyFile)
	}
	startGate := func(credentials string) *gate {
		g := newGate(t, rig.Wiring{Gate: "north", Lot: &rig.Lot{}, Uplink: rig.Uplink(mosquitto.URL) + credentials})
		g.start()
		return g
	}
	s := newSite(t)
	s.mosquitto, s.brokerKeys = mosquitto, credentials("cloud", password, authority, authority)
	s.start()
	s.register("north")

	for cause, refused := range map[string]string{
		"check the user name": credentials("north", wrongPassword, authority, authority),
		"unknown authority":   credentials("north", password, stranger, authority),
		"remote error: tls":   credentials("north", password, authority, stranger),
	} {
		g := startGate(refused)
		eventually(t, func() error { return contains("the alarm", strings.ToLower(g.awaitAlarms("offline")), cause) })
		g.enter("REFUSED1")
		must(t, g.Stop())
		if log := g.Log(); strings.Contains(log, password) || strings.Contains(log, wrongPassword) {
			t.Error("the log holds a password")
		}
	}

	g := startGate(credentials("north", password, authority, authority))
	g.enter("AB123")
	s.pay("AB123")
	s.awaitAgreement([]visit{{Plate: "AB123", Paid: fee}}, g)
}
