package identity

import (
	"bytes"
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/internal/bom"
	"github.com/boomgate/boomgate/internal/lotauthority"
	"github.com/boomgate/boomgate/internal/pki"
	"github.com/boomgate/boomgate/internal/secret"
)

// maxRevoked keeps the whole list within one message.
const maxRevoked = 2000

// Circle is whom a gate trusts on its LAN: the gates of its lot, by its own authority, less the revoked. It is safe for concurrent use.
type Circle struct {
	gate *config.Gate

	mu sync.Mutex
	// ownText and listText are the files as last read, which spares checking their signatures again.
	ownText, listText []byte
	own               *Enrolled
	fault             error
	revoked           map[pki.Fingerprint]pki.Revocation
}

func NewCircle(gate *config.Gate) *Circle {
	return &Circle{gate: gate, fault: errors.New("the gate's certificate has not been read yet"), revoked: map[pki.Fingerprint]pki.Revocation{}}
}

func (c *Circle) listFile() string { return filepath.Join(c.gate.DataDir, lotauthority.RevokedFile) }

// Refresh reads the files again, and returns what keeps the gate from its neighbours. lot is that of the lot file, if there is one.
func (c *Circle) Refresh(lot string) error {
	path := cmp.Or(c.gate.LAN.IdentityFile, filepath.Join(c.gate.DataDir, FileName))
	ownText, ownErr := os.ReadFile(path)
	listText, listErr := os.ReadFile(c.listFile())
	c.mu.Lock()
	defer c.mu.Unlock()
	if ownErr == nil && (c.own == nil || !bytes.Equal(ownText, c.ownText)) {
		ownErr = c.adopt(path, ownText)
	}
	switch {
	case errors.Is(ownErr, fs.ErrNotExist) && c.gate.LAN.IdentityFile == "":
		c.fault = errors.New(`the gate is not enrolled; run "boomgate enroll"`)
	case ownErr != nil:
		c.fault = ownErr
	case lot != "" && c.own.Lot != lot:
		c.fault = fmt.Errorf("the certificate is for lot %s, and the lot file for lot %s", c.own.Lot, lot)
	case listErr != nil && !errors.Is(listErr, fs.ErrNotExist):
		c.fault = listErr
	default:
		c.fault = nil
		if !bytes.Equal(listText, c.listText) {
			c.listText = listText
			text, _ := bom.ToUTF8(listText) // What cannot be read is heard again from the cloud or a neighbour.
			c.learn(strings.Fields(string(text)))
		}
	}
	return c.fault
}

func (c *Circle) adopt(path string, text []byte) error {
	read := parse
	if c.gate.LAN.IdentityFile != "" {
		read = parseIdentityFile
	}
	own, err := read(c.gate, text)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	if c.own != nil && !c.own.Authority.Equal(own.Authority) {
		clear(c.revoked)
	}
	c.own, c.ownText, c.listText = own, text, nil
	c.learn(strings.Fields(own.Papers.Revoked))
	return nil
}

func parseIdentityFile(gate *config.Gate, saved []byte) (*Enrolled, error) {
	text, err := bom.ToUTF8(saved)
	if err != nil {
		return nil, err
	}
	credential, holder, err := pki.ParseCredential(string(text))
	if err != nil {
		return nil, err
	}
	return &Enrolled{Identity: holder, Credential: credential}, checkHolder(gate, holder)
}

func (c *Circle) learn(notices []string) {
	for _, text := range notices[:min(len(notices), maxRevoked)] {
		notice := pki.Revocation(text)
		if _, known := c.revoked[notice.Key()]; !known && len(c.revoked) < maxRevoked && notice.SignedBy(c.own.Authority) {
			c.revoked[notice.Key()] = notice
		}
	}
}

// Hear takes in those of a neighbour's notices that the authority signed. The error says that they will not outlast a restart.
func (c *Circle) Hear(notices []string) error {
	c.mu.Lock()
	before := len(c.revoked)
	if c.own != nil {
		c.learn(notices)
	}
	grown := len(c.revoked) > before
	c.mu.Unlock()
	if !grown {
		return nil
	}
	return exclusively(c.gate.DataDir, func() error {
		return secret.Write(c.listFile(), []byte(strings.Join(c.Revoked(), "\n")+"\n"))
	})
}

// Revoked returns the notices that the gate has, in a fixed order.
func (c *Circle) Revoked() (notices []string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, notice := range slices.Sorted(maps.Values(c.revoked)) {
		notices = append(notices, string(notice))
	}
	return notices
}

// TLS returns the settings for a connection in either direction.
func (c *Circle) TLS() (*tls.Config, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.fault != nil {
		return nil, c.fault
	}
	return c.own.Mutual(func(shown *x509.Certificate) error {
		_, err := c.Admit(shown)
		return err
	}), nil
}

// Admit returns the id of the gate whose certificate has passed a handshake, unless that gate is to be refused.
func (c *Circle) Admit(shown *x509.Certificate) (gate string, err error) {
	peer, err := pki.IdentityOf(shown)
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case err != nil:
		return "", err
	case peer.Role != pki.Gate || peer.Lot != c.own.Lot:
		return "", fmt.Errorf("it is the %s, and not a gate of lot %s", peer, c.own.Lot)
	case c.revoked[pki.KeyOf(shown)] != "":
		return "", fmt.Errorf("the key of gate %s is revoked", peer.Name)
	}
	return peer.Name, nil
}
