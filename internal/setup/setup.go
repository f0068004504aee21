// Package setup writes a gate's first files, from the devices that it finds and an installer's answers.
package setup

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/google/renameio/v2"
	"golang.org/x/sys/unix"

	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/internal/backup"
	"github.com/boomgate/boomgate/internal/secret"
)

// These are where the package's service looks.
const (
	InstalledGateFile = "/etc/boomgate/gate.toml"
	installedDataDir  = "/var/lib/boomgate"
)

type Options struct {
	GateFile string
	// Replace lets the new gate file take the place of one, which is kept under another name.
	Replace  bool
	Computer Computer
	In       io.Reader
	Out      io.Writer
}

// drafts are the files' texts. The lot's is empty where there is a cloud, or a lot file already.
type drafts struct{ gate, lot string }

// Run writes nothing until every question is answered.
func Run(ctx context.Context, o Options) (err error) {
	if o.GateFile, err = filepath.Abs(o.GateFile); err != nil {
		return err
	}
	if exists(o.GateFile) && !o.Replace {
		return fmt.Errorf("%s exists; edit it, or add --replace to start again", o.GateFile)
	}
	if err := unix.Access(filepath.Dir(o.GateFile), unix.W_OK); errors.Is(err, fs.ErrPermission) {
		return fmt.Errorf("cannot write in %s; run this with sudo", filepath.Dir(o.GateFile))
	} else if err != nil {
		return fmt.Errorf("cannot write in %s: %w", filepath.Dir(o.GateFile), err)
	}
	// Nothing can interrupt a read from a terminal, so Ctrl-C leaves it behind.
	var answered drafts
	done := make(chan error, 1)
	go func() { done <- o.interview(&answered) }()
	select {
	case err = <-done:
	case <-ctx.Done():
		err = errors.New("\ninterrupted")
	}
	if err != nil {
		return fmt.Errorf("%w; nothing was written", err)
	}
	return o.write(answered)
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func (o Options) lotPath() string { return filepath.Join(filepath.Dir(o.GateFile), lotFile) }

func (o Options) interview(into *drafts) error {
	v := &interview{dialogue: newDialogue(o.In, o.Out), computer: o.Computer}
	v.say("Press Enter to take the answer in brackets. No arm will move.\n")
	dataDir := "gate-data"
	if o.GateFile == InstalledGateFile {
		dataDir = installedDataDir
	}
	v.askGate(dataDir)
	into.gate = v.gate.text
	if v.alone && !exists(o.lotPath()) {
		lot := v.askLot()
		if into.lot = lot.text; v.err == nil {
			return lot.parse([]byte(lot.text))
		}
	}
	return v.err
}

// write leaves the gate file for last, so that one never names a file that is missing.
func (o Options) write(answered drafts) error {
	gate, err := config.ParseGate(o.GateFile, []byte(answered.gate))
	if err != nil {
		return err
	}
	fmt.Fprintln(o.Out)
	if answered.lot != "" {
		if err := o.save(gate.LotFile, answered.lot); err != nil {
			return err
		}
	} else if gate.LotFile != "" {
		fmt.Fprintf(o.Out, "Kept the prices in %s.\n", gate.LotFile)
	}
	for _, lane := range gate.Lanes {
		if camera := lane.Camera; camera.PasswordFile != "" {
			if err := ensurePassword(camera.PasswordFile, gate.DataDir); err != nil {
				return err
			}
			fmt.Fprintf(o.Out, "Have lane %s's camera post to http://%s as %q, with the password in %s.\n", lane.ID, camera.Listen, camera.Username, camera.PasswordFile)
		}
	}
	if exists(o.GateFile) {
		kept, err := backup.Replaced(o.GateFile).Keep(o.GateFile)
		if err != nil {
			return err
		}
		fmt.Fprintf(o.Out, "What was there is kept in %s.\n", kept)
	}
	if err := o.save(o.GateFile, answered.gate); err != nil {
		return err
	}
	o.sayWhatIsNext(gate)
	return nil
}

// save makes a file that the gate's user can read, whatever the installer's umask.
func (o Options) save(path, text string) error {
	if err := renameio.WriteFile(path, []byte(text), 0, renameio.WithStaticPermissions(0o644), renameio.WithTempDir(filepath.Dir(path))); err != nil {
		return err
	}
	fmt.Fprintf(o.Out, "Wrote %s.\n", path)
	return nil
}

// ensurePassword keeps one that a camera may already have. Root gives it to whoever owns the gate's data.
func ensurePassword(path, dataDir string) error {
	if _, err := secret.Ensure(path, rand.Text()); err != nil {
		return err
	}
	var data syscall.Stat_t
	if os.Geteuid() == 0 && syscall.Stat(dataDir, &data) == nil {
		return os.Chown(path, int(data.Uid), int(data.Gid))
	}
	return nil
}

func (o Options) sayWhatIsNext(gate *config.Gate) {
	tool := func(name string) string { return fmt.Sprintf("boomgate %s --config %q", name, o.GateFile) }
	start := tool("run")
	if o.GateFile == InstalledGateFile {
		tool = func(name string) string { return "sudo -u boomgate boomgate " + name }
		start = "sudo systemctl enable --now boomgate"
	}
	fmt.Fprintln(o.Out, "\nNext:")
	if gate.Cloud != nil {
		fmt.Fprintln(o.Out, "  "+tool("enroll"))
	}
	fmt.Fprintf(o.Out, "  %s\n  %s\n", tool("doctor"), start)
}
