//go:build services

package enroll_test

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/boomgate/boomgate/internal/sim/services"
	"github.com/boomgate/boomgate/sync/link"
)

// backEnd is a Mosquitto that has only the files that the command line writes.
type backEnd struct{ mosquitto *services.Mosquitto }

const cutsAtOnce = false

// unlinked keeps the cloud off Mosquitto, which has room for only one client with its rights, and the tests need that.
type unlinked struct{}

func (unlinked) Run(ctx context.Context, _ link.Session) { <-ctx.Done() }
func (unlinked) Send(link.Message)                       {}

func (s *site) connection(string) (string, link.Link) {
	return fmt.Sprintf("[mqtt]\nbroker = %q", s.broker), unlinked{}
}

// apply does what an operator must after each change.
func (s *site) apply() {
	t, dir := s.t, filepath.Join(s.dir, "mosquitto")
	s.run("mqtt", "mosquitto", "--dir", dir, "--listen", strings.TrimPrefix(s.broker, "tls://"))
	if s.mosquitto != nil {
		must(t, s.mosquitto.Reload(t.Context()))
		return
	}
	s.mosquitto = got(services.StartMosquitto(t.Context(), services.MosquittoOptions{IncludeDir: dir}))(t)
	t.Cleanup(func() {
		if t.Failed() {
			t.Log(s.mosquitto.Log())
		}
		must(t, s.mosquitto.Close())
	})
}
