package agent

import (
	"crypto/rand"
	"fmt"
	"net"

	"github.com/pelletier/go-toml/v2"

	"github.com/boomgate/boomgate/agent/internal/staff"
	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/internal/disk"
	"github.com/boomgate/boomgate/internal/secret"
	"github.com/boomgate/boomgate/internal/web"
)

// StaffTable returns the [[staff]] table that lets a person sign in with a PIN, for adding to a lot file.
func StaffTable(name string, role config.StaffRole, pin string) (string, error) {
	hash, err := staff.HashPIN(pin)
	if err != nil {
		return "", err
	}
	person := config.Staff{Name: name, Role: role, PINHash: hash}
	if err := person.Check(); err != nil {
		return "", err
	}
	table, err := toml.Marshal(person)
	return fmt.Sprintf("\n[[staff]]\n%s", table), err
}

func (g *gate) listenForBooth() (listener net.Listener, err error) {
	if listener = g.Listener; listener == nil {
		if listener, err = web.Listen(g.Gate.Listen); err != nil {
			return nil, err
		}
	}
	return web.Secure(listener, g.Gate.Booth.CertFile, g.Gate.Booth.KeyFile), nil
}

// installerToken does not keep a gate whose disk is full or hangs from starting.
func (g *gate) installerToken() string {
	var token string
	if !disk.Answers(disk.Patience, func() {
		var err error
		if token, err = secret.Ensure(staff.TokenFile(g.Gate.DataDir), rand.Text()); err != nil {
			g.Logger.Warn("boomgate pulse will not be able to reach this gate while it has staff", "error", err)
		}
	}) {
		return ""
	}
	return token
}
