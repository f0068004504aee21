package secret

import (
	"os"
	"path/filepath"
	"syscall"

	"github.com/google/renameio/v2"
)

// Write replaces a file in one step that survives a power cut. Only its owner can read it. Where root
// writes, that is the directory's owner, so a service can use what was set up for it with sudo.
func Write(path string, content []byte) error {
	directory, err := os.Open(filepath.Dir(path))
	if err != nil {
		return err
	}
	defer directory.Close()
	file, err := renameio.NewPendingFile(path, renameio.WithTempDir(directory.Name()), renameio.WithStaticPermissions(0o600))
	if err != nil {
		return err
	}
	defer file.Cleanup() //nolint:errcheck // It does nothing once the file is in place, and otherwise there is already an error.
	var owner syscall.Stat_t
	if err = syscall.Fstat(int(directory.Fd()), &owner); err == nil && os.Geteuid() == 0 {
		err = file.Chown(int(owner.Uid), int(owner.Gid))
	}
	if err != nil {
		return err
	}
	if _, err := file.Write(content); err != nil {
		return err
	}
	if err := file.CloseAtomicallyReplace(); err != nil {
		return err
	}
	return directory.Sync()
}
