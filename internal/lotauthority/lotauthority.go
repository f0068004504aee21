// Package lotauthority keeps, in a folder, the certificate authority of a lot that enrolls with no cloud.
package lotauthority

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/renameio/v2"

	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/internal/pki"
	"github.com/boomgate/boomgate/internal/secret"
)

const (
	// RevokedFile lists a pki.Revocation on each line, in the authority's folder and in a gate's data directory.
	RevokedFile = "revoked.txt"

	authorityFile = "authority.key"
	// issuedDir has each gate's certificate, so that it can be revoked after its own file has been moved away.
	issuedDir  = "issued"
	namePrefix = "Boomgate lot "
)

// Folder is one lot's authority.
type Folder struct {
	Lot       string
	dir       string
	authority *pki.Authority
}

// Create makes an authority in dir. It never replaces one.
func Create(dir, lot string) (*Folder, error) {
	if err := config.CheckID(lot); err != nil {
		return nil, fmt.Errorf("the lot: %w", err)
	}
	path := filepath.Join(dir, authorityFile)
	if _, err := os.Stat(path); err == nil {
		return nil, fmt.Errorf(`%s has an authority already; "boomgate lan add" adds a gate to it`, dir)
	}
	stored, err := pki.NewAuthority(namePrefix + lot)
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(filepath.Join(dir, issuedDir), 0o700); err != nil {
		return nil, err
	}
	if err := secret.Write(path, []byte(stored)); err != nil {
		return nil, err
	}
	return Open(dir)
}

func Open(dir string) (*Folder, error) {
	path := filepath.Join(dir, authorityFile)
	stored, err := secret.Read(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf(`%s has no %s; name the folder that "boomgate lan init" made`, dir, authorityFile)
	} else if err != nil {
		return nil, err
	}
	authority, err := pki.ParseAuthority(stored)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return &Folder{Lot: strings.TrimPrefix(authority.Certificate.Subject.CommonName, namePrefix), dir: dir, authority: authority}, nil
}

// CheckGates refuses a list with a malformed id, or with one twice.
func CheckGates(gates []string) error {
	for i, gate := range gates {
		if err := config.CheckID(gate); err != nil {
			return fmt.Errorf("a gate: %w", err)
		}
		if slices.Contains(gates[:i], gate) {
			return fmt.Errorf("gate %s is named twice", gate)
		}
	}
	return nil
}

// IdentityFile is where Add puts a gate's key and certificate.
func (f *Folder) IdentityFile(gate string) string { return filepath.Join(f.dir, gate+".pem") }

func (f *Folder) issuedFile(gate string) string { return filepath.Join(f.dir, issuedDir, gate+".crt") }

// Add makes each gate's identity file. It makes none if any of the gates has a certificate in force.
func (f *Folder) Add(gates ...string) error {
	if err := CheckGates(gates); err != nil {
		return err
	}
	for _, gate := range gates {
		if _, err := os.Stat(f.issuedFile(gate)); err == nil {
			return fmt.Errorf(`gate %s has a certificate already; to replace it, run "boomgate lan revoke" first`, gate)
		}
	}
	for _, gate := range gates {
		if err := f.add(gate); err != nil {
			return err
		}
	}
	return nil
}

func (f *Folder) add(gate string) error {
	credential, err := f.authority.IssueForGood(pki.Identity{Role: pki.Gate, Lot: f.Lot, Name: gate})
	if err != nil {
		return err
	}
	text, err := credential.Encode()
	if err != nil {
		return err
	}
	// The record comes first, so that there is never a key that cannot be revoked.
	if err := secret.Write(f.issuedFile(gate), []byte(pki.EncodeCertificate(credential.Certificate))); err != nil {
		return err
	}
	return secret.Write(f.IdentityFile(gate), []byte(text))
}

// Revoke ends a gate's key, and returns the path of the list that tells the other gates so.
func (f *Folder) Revoke(gate string) (list string, err error) {
	if err := CheckGates([]string{gate}); err != nil {
		return "", err
	}
	issued, err := secret.Read(f.issuedFile(gate))
	if errors.Is(err, fs.ErrNotExist) {
		return "", fmt.Errorf("gate %s has no certificate in force from this authority", gate)
	} else if err != nil {
		return "", err
	}
	certificate, err := pki.ParseCertificate(issued)
	if err != nil {
		return "", fmt.Errorf("%s: %w", f.issuedFile(gate), err)
	}
	notice, err := f.authority.Revoke(pki.KeyOf(certificate))
	if err != nil {
		return "", err
	}
	list = filepath.Join(f.dir, RevokedFile)
	earlier, err := os.ReadFile(list)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", err
	}
	// It holds no secret, and a gate must be able to read it whoever copies it there.
	if err := renameio.WriteFile(list, append([]byte(notice+"\n"), earlier...), 0o644); err != nil {
		return "", err
	}
	return list, errors.Join(os.RemoveAll(f.IdentityFile(gate)), os.Remove(f.issuedFile(gate)))
}
