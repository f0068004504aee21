// Package identity keeps a gate's key and certificate: it enrolls, renews, and shows them to the broker.
package identity

import (
	"crypto/ecdsa"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/internal/enrollment"
	"github.com/boomgate/boomgate/internal/pki"
	"github.com/boomgate/boomgate/internal/secret"
	"github.com/boomgate/boomgate/internal/version"
	"github.com/boomgate/boomgate/sync/mqttlink"
)

// FileName is within the data directory. One file holds it all, so that a power cut cannot part a key from its certificate.
const FileName = "identity.json"

const format = 1

type stored struct {
	Format uint64 `json:"format"`
	enrollment.Papers
	Key string `json:"key"`
}

// Enrolled is a gate's identity.
type Enrolled struct {
	pki.Identity
	pki.Credential
	Papers enrollment.Papers
}

func enrolled(gate *config.Gate, papers enrollment.Papers, key *ecdsa.PrivateKey) (*Enrolled, error) {
	credential, holder, err := papers.With(key)
	if err != nil {
		return nil, err
	}
	if err := checkHolder(gate, holder); err != nil {
		return nil, err
	}
	return &Enrolled{holder, credential, papers}, nil
}

func checkHolder(gate *config.Gate, holder pki.Identity) error {
	if holder.Role != pki.Gate || holder.Name != gate.ID {
		return fmt.Errorf("the certificate is for the %s, and this is gate %s", holder, gate.ID)
	}
	return nil
}

// Load returns nil for a gate that is not enrolled, or whose file has no use for a certificate.
func Load(gate *config.Gate) (*Enrolled, error) {
	if gate.Cloud == nil || !gate.Cloud.Enrolls() {
		return nil, nil
	}
	path := filepath.Join(gate.DataDir, FileName)
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, fmt.Errorf("%w; it must belong to the agent's user", err)
	}
	e, err := parse(gate, text)
	if errors.Is(err, version.ErrLater) {
		return nil, fmt.Errorf("%s: %w", path, err)
	} else if err != nil {
		return nil, fmt.Errorf("%s: %w; enroll again", path, err)
	}
	return e, nil
}

func parse(gate *config.Gate, text []byte) (*Enrolled, error) {
	file, err := version.DecodeJSON[stored](text, format)
	if err != nil {
		return nil, err
	}
	key, err := pki.ParseKey(file.Key)
	if err != nil {
		return nil, err
	}
	return enrolled(gate, file.Papers, key)
}

// Access reads what a gate needs to reach its broker. What the gate file says outranks what enrollment did. Errors begin with the key at fault.
func Access(gate *config.Gate) (mqttlink.Access, *Enrolled, error) {
	access, err := mqttlink.Load(gate.Cloud.Broker)
	if err != nil {
		return access, nil, err
	}
	e, err := Load(gate)
	switch {
	case err != nil:
		return access, nil, fmt.Errorf("broker: the gate's certificate cannot be used: %w", err)
	case e == nil && access.URL == "":
		return access, nil, errors.New(`broker: is not set, and the gate is not enrolled; set it, or run "boomgate enroll"`)
	case e == nil:
		return access, nil, nil
	case access.URL == "":
		access.URL = e.Papers.Broker
	}
	// The start of its own certificate is a time that the cloud has vouched for.
	access.TLS = e.TowardsBroker(access.TLS, e.Certificate.NotBefore)
	return access, e, nil
}

func (e *Enrolled) save(dir string) error {
	key, err := pki.EncodeKey(e.Key)
	if err != nil {
		return err
	}
	text, err := json.MarshalIndent(stored{format, e.Papers, key}, "", "  ")
	if err != nil {
		return err
	}
	return secret.Write(filepath.Join(dir, FileName), append(text, '\n'))
}

// exclusively keeps a running agent's renewal from overwriting an enrollment.
func exclusively(dir string, work func() error) error {
	directory, err := os.Open(dir)
	if err != nil {
		return err
	}
	defer directory.Close()
	if err := syscall.Flock(int(directory.Fd()), syscall.LOCK_EX); err != nil {
		return err
	}
	return work()
}
