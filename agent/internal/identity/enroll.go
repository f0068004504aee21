package identity

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/internal/enrollment"
	"github.com/boomgate/boomgate/internal/pki"
)

// Enroll turns a token into the gate's certificate. Until that is stored, any identity that the gate had stays, and the same token can be tried again.
func Enroll(ctx context.Context, gate *config.Gate, text string) (*Enrolled, error) {
	token, err := enrollment.ParseToken(text)
	switch {
	case err != nil:
		return nil, err
	case token.Gate != gate.ID:
		return nil, fmt.Errorf("the token is for gate %q, and this is gate %q", token.Gate, gate.ID)
	case gate.Cloud == nil:
		return nil, errors.New("the gate file has no [cloud] table; add the line [cloud] at its end")
	case !gate.Cloud.Enrolls():
		return nil, errors.New(`the gate file's [cloud] names a "tcp://" broker or a cert_file, so the certificate would go unused; remove that`)
	}
	// The key is on disk before the cloud hears of it, since a token is good for one key only.
	digest := sha256.Sum256([]byte(token.Secret))
	pending := filepath.Join(gate.DataDir, fmt.Sprintf("enrolling-%x.key", digest[:8]))
	key, err := pki.EnsureKey(pending)
	if err != nil {
		return nil, fmt.Errorf("cannot keep a key in data_dir: %w", err)
	}
	papers, err := enrollment.Enroll(ctx, token, key)
	if errors.Is(err, enrollment.ErrRefused) {
		return nil, errors.Join(err, os.Remove(pending))
	} else if err != nil {
		return nil, fmt.Errorf("%w; the same token can be tried again", err)
	}
	e, err := enrolled(gate, papers, key)
	if err != nil {
		return nil, err
	}
	return e, exclusively(gate.DataDir, func() error {
		if err := e.save(gate.DataDir); err != nil {
			return err
		}
		return removePendingKeys(gate.DataDir)
	})
}

func removePendingKeys(dir string) error {
	names, err := fs.Glob(os.DirFS(dir), "enrolling-*.key")
	for _, name := range names {
		err = errors.Join(err, os.Remove(filepath.Join(dir, name)))
	}
	return err
}
