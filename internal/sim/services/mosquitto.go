package services

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"syscall"
	"time"

	"github.com/boomgate/boomgate/internal/sim/rig"
)

// MosquittoOptions says who may connect. The zero value lets anyone in, without TLS.
type MosquittoOptions struct {
	// Passwords, by user name, shuts anonymous clients out.
	Passwords map[string]string
	// CertFile and KeyFile turn TLS on.
	CertFile, KeyFile string
	// ClientCAFile has every client show a certificate from that authority.
	ClientCAFile string
	// IncludeDir holds settings that take the place of all the above. They name the listener, so URL is empty.
	IncludeDir string
}

// Mosquitto is a broker of its own. It keeps its port through restarts, and nothing else.
type Mosquitto struct {
	*rig.Scratch
	URL  string
	runs []*rig.Process
}

var mosquittoReady = regexp.MustCompile(`mosquitto version \S+ running`)

func StartMosquitto(ctx context.Context, options MosquittoOptions) (*Mosquitto, error) {
	scratch, err := rig.NewScratch("")
	if err != nil {
		return nil, err
	}
	m := &Mosquitto{Scratch: scratch}
	m.OnClose(func() error { m.Kill(); return nil })
	if err = m.configure(options); err == nil {
		err = m.Restart(ctx)
	}
	if err != nil {
		return nil, errors.Join(err, m.Close())
	}
	return m, nil
}

func (m *Mosquitto) configure(options MosquittoOptions) error {
	if options.IncludeDir != "" {
		return os.WriteFile(m.Path("mosquitto.conf"), []byte("user root\ninclude_dir "+options.IncludeDir+"\n"), 0o600)
	}
	address, err := rig.FixedAddress()
	if err != nil {
		return err
	}
	host, port, _ := net.SplitHostPort(address)
	m.URL = "tcp://" + address
	lines := []string{
		// Started by root, it would become a user who cannot read these files. Anyone else stays who they are.
		"user root",
		// Without this a request and its reply take 40 ms.
		"set_tcp_nodelay true",
		fmt.Sprint("allow_anonymous ", options.Passwords == nil),
		"listener " + port + " " + host,
	}
	if options.CertFile != "" {
		m.URL = "tls://" + address
		lines = append(lines, "certfile "+options.CertFile, "keyfile "+options.KeyFile)
	}
	if options.ClientCAFile != "" {
		lines = append(lines, "cafile "+options.ClientCAFile, "require_certificate true")
	}
	if options.Passwords != nil {
		if err := writePasswords(m.Path("passwords"), options.Passwords); err != nil {
			return err
		}
		lines = append(lines, "password_file "+m.Path("passwords"))
	}
	return os.WriteFile(m.Path("mosquitto.conf"), []byte(strings.Join(lines, "\n")+"\n"), 0o600)
}

func writePasswords(path string, passwords map[string]string) error {
	hasher, err := Find("mosquitto_passwd", "/usr/sbin")
	if err != nil {
		return err
	}
	var plain []byte
	for user, password := range passwords {
		plain = fmt.Appendf(plain, "%s:%s\n", user, password)
	}
	if err := os.WriteFile(path, plain, 0o600); err != nil {
		return err
	}
	if output, err := exec.Command(hasher, "-U", path).CombinedOutput(); err != nil {
		return fmt.Errorf("mosquitto_passwd: %w: %s", err, output)
	}
	return nil
}

// Kill ends the broker as a crash would.
func (m *Mosquitto) Kill() {
	for _, run := range m.runs {
		run.Kill()
	}
}

// Restart kills the broker if it is running, and waits for a new one.
func (m *Mosquitto) Restart(ctx context.Context) error {
	m.Kill()
	program, err := Find("mosquitto", "/usr/sbin")
	if err != nil {
		return err
	}
	run, err := rig.Start(exec.Command(program, "-c", m.Path("mosquitto.conf")))
	if err != nil {
		return err
	}
	m.runs = append(m.runs, run)
	_, err = run.AwaitLog(ctx, mosquittoReady)
	return err
}

// Reload has the broker read its files again. It does so before it serves anybody who comes after this returns.
func (m *Mosquitto) Reload(ctx context.Context) error {
	run := m.runs[len(m.runs)-1]
	const reloading = "Reloading config"
	next := regexp.MustCompile(fmt.Sprintf("(?s)(%s.*){%d}", reloading, strings.Count(run.Log(), reloading)+1))
	run.Signal(syscall.SIGHUP)
	_, err := run.AwaitLog(ctx, next)
	return err
}

// CPU is the processor time since the last start.
func (m *Mosquitto) CPU() (time.Duration, error) { return m.runs[len(m.runs)-1].CPU() }

// Log is all that the broker has printed, through every restart.
func (m *Mosquitto) Log() string {
	var log strings.Builder
	for _, run := range m.runs {
		log.WriteString(run.Log())
	}
	return log.String()
}
