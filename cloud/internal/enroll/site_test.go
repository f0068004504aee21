package enroll_test

import (
	"context"
	"crypto/tls"
	"fmt"
	"io"
	"log/slog"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/boomgate/boomgate/cloud"
	"github.com/boomgate/boomgate/cloud/internal/ledger"
	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/internal/cli/cloudcli"
	"github.com/boomgate/boomgate/internal/credentials"
	"github.com/boomgate/boomgate/internal/enrollment"
	"github.com/boomgate/boomgate/internal/pki"
	"github.com/boomgate/boomgate/internal/sim/rig"
)

// site is a cloud that is managed by its command line, with the lots "central" and "mall".
type site struct {
	rig.Cloud
	backEnd
	t           *testing.T
	dir, broker string
}

func newSite(t *testing.T) *site {
	t.Parallel()
	address := got(rig.FixedAddress())(t)
	s := &site{t: t, dir: t.TempDir(), broker: "tls://" + address}
	table, link := s.connection(address)
	text := fmt.Sprintf("listen = %q\n%s\n[enrollment]\nhost = '127.0.0.1'\nlisten = %[1]q\n", rig.AnyPort, table)
	settings := got(config.ParseCloud(filepath.Join(s.dir, "cloud.toml"), []byte(text)))(t)
	addresses, stop, err := rig.Embed(func(ctx context.Context, ready func(cloud.Addresses)) error {
		return cloud.Run(ctx, cloud.Options{Cloud: settings, Link: link, Logger: slog.New(slog.DiscardHandler), Ready: ready})
	})
	must(t, err)
	t.Cleanup(func() { must(t, stop()) })
	s.Cloud = got(rig.DialCloud("http://"+addresses.API.String(), s.dir))(t)
	for _, lot := range []string{"central", "mall"} {
		must(t, s.SetUp(t.Context(), rig.Lot{ID: lot}))
	}
	return s
}

func (s *site) try(args ...string) (string, error) {
	var output strings.Builder
	command := cloudcli.Command()
	command.SetArgs(append(args, "--url", s.URL, "--token-file", filepath.Join(s.dir, "admin.token")))
	command.SetOut(&output)
	command.SetErr(io.Discard)
	err := command.ExecuteContext(s.t.Context())
	return output.String(), err
}

func (s *site) run(args ...string) string {
	s.t.Helper()
	return got(s.try(args...))(s.t)
}

func (s *site) holding(credential pki.Credential) party {
	return party{broker: s.broker, id: credential.Certificate.Subject.CommonName, tls: credential.TowardsBroker(&tls.Config{}, time.Now())}
}

func (s *site) gate(lot, id string) party {
	token, key := got(enrollment.ParseToken(s.run("gate", "add", id, "--lot", lot)))(s.t), got(pki.NewKey())(s.t)
	papers := got(enrollment.Enroll(s.t.Context(), token, key))(s.t)
	credential, _, err := papers.With(key)
	if err != nil || papers.Broker != s.broker {
		s.t.Fatalf("the gate was sent to %s: %v", papers.Broker, err)
	}
	return s.holding(credential)
}

// user verifies the broker as any stock client does, by its host name.
func (s *site) user(name, lot string) party {
	dir := s.t.TempDir()
	s.run("mqtt", "add", name, "--lots", lot, "--dir", dir)
	own := filepath.Join(dir, name)
	settings, _, err := credentials.Load(config.Credentials{CAFile: filepath.Join(dir, "authority.crt"), CertFile: own + ".crt", KeyFile: own + ".key"})
	must(s.t, err)
	settings.ServerName = "127.0.0.1"
	return party{broker: s.broker, id: "boomgate-user-" + name, tls: settings}
}

// signed has the authority that is in the ledger vouch for anybody.
func (s *site) signed(holder pki.Identity) party {
	books := got(ledger.Open(s.t.Context(), ledger.Options{Dir: filepath.Join(s.dir, "cloud-data")}))(s.t)
	defer books.Close()
	return s.holding(got(got(books.Authority(s.t.Context()))(s.t).Own(holder, nil, time.Now).Credential())(s.t))
}

// observer has the cloud's rights, and so sees all that the broker lets through.
func (s *site) observer() *client {
	return got(s.signed(pki.Identity{Role: pki.Cloud}).as("boomgate-cloud:observer").connect(s.t))(s.t)
}
