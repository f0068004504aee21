package agent

import (
	"crypto/rand"
	"net"

	"github.com/boomgate/boomgate/agent/internal/staff"
	"github.com/boomgate/boomgate/internal/disk"
	"github.com/boomgate/boomgate/internal/secret"
	"github.com/boomgate/boomgate/internal/web"
)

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
