// Package cloud runs Boomgate's cloud: the ledger, the HTTP API, and the link to the gates.
package cloud

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"path/filepath"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/boomgate/boomgate/cloud/internal/api"
	"github.com/boomgate/boomgate/cloud/internal/broker"
	"github.com/boomgate/boomgate/cloud/internal/fleet"
	"github.com/boomgate/boomgate/cloud/internal/intake"
	"github.com/boomgate/boomgate/cloud/internal/ledger"
	"github.com/boomgate/boomgate/cloud/notify"
	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/internal/secret"
	"github.com/boomgate/boomgate/internal/signing"
	"github.com/boomgate/boomgate/internal/web"
	"github.com/boomgate/boomgate/sync/link"
	"github.com/boomgate/boomgate/sync/mqttlink"
)

// Options says which cloud to run. Only Cloud is required.
type Options struct {
	// Cloud comes from [config.ParseCloud].
	Cloud *config.Cloud
	// Link takes the place of the MQTT connection, and of the embedded broker.
	Link link.Link
	// Logger defaults to [slog.Default].
	Logger *slog.Logger
	// Ready is called once the API answers.
	Ready func(Addresses)
}

// Addresses says where a running cloud listens.
type Addresses struct {
	API net.Addr
	// Broker is the URL of the broker that the cloud uses. It is empty where Options.Link was given.
	Broker string
}

const drainWithin = 10 * time.Second

// Run runs the cloud until ctx ends, and then finishes the work in hand. It
// needs its database to start, but not its broker.
func Run(ctx context.Context, options Options) (err error) {
	if options.Cloud == nil {
		return errors.New("cloud: Options.Cloud is required")
	}
	c := &cloud{Options: options}
	c.Logger = cmp.Or(c.Logger, slog.Default())
	c.api.Log = c.Logger
	c.registry, c.api.Metrics = web.Metrics()
	listener, err := web.Listen(c.Cloud.Listen)
	if err != nil {
		return err
	}
	defer listener.Close()
	defer func() { err = errors.Join(err, c.stop()) }()

	// Each part stops before those that it was started after.
	for _, start := range []func(context.Context) error{c.loadSecrets, c.openLedger, c.watchAlarms, c.startBroker, c.startFleet, c.startIntake} {
		if err := start(ctx); err != nil {
			return err
		}
	}
	c.addresses.API = listener.Addr()
	handler := c.api.Handler()
	c.Logger.Info("cloud running", "api", "http://"+listener.Addr().String(), "broker", c.addresses.Broker)
	if c.Ready != nil {
		c.Ready(c.addresses)
	}
	return web.Serve(ctx, listener, handler)
}

// cloud is the parts of a running cloud.
type cloud struct {
	Options
	api       api.API
	registry  *prometheus.Registry
	alarms    *alarms
	pool      *notify.Pool
	addresses Addresses
	stops     []func() error
}

func (c *cloud) onStop(stop func() error) { c.stops = append(c.stops, stop) }

// background runs a part until its turn comes to stop.
func (c *cloud) background(run func(context.Context)) {
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan struct{})
	go func() {
		defer close(done)
		run(ctx)
	}()
	c.onStop(func() error {
		cancel()
		<-done
		return nil
	})
}

func (c *cloud) stop() (err error) {
	for i := len(c.stops) - 1; i >= 0; i-- {
		err = errors.Join(err, c.stops[i]())
	}
	return err
}

func (c *cloud) loadSecrets(context.Context) (err error) {
	if c.api.AdminToken, err = secret.Ensure(c.Cloud.AdminTokenFile, rand.Text()); err != nil {
		return fmt.Errorf("admin_token_file: %w", err)
	}
	text, err := secret.Ensure(c.Cloud.Notices.SecretFile, string(signing.NewSecret()))
	if c.api.NoticeSecret = signing.Secret(text); err == nil {
		err = c.api.NoticeSecret.Check()
	}
	if err != nil {
		return fmt.Errorf("notices.secret_file: %w", err)
	}
	return nil
}

func (c *cloud) openLedger(ctx context.Context) (err error) {
	if c.api.Ledger, err = ledger.Open(ctx, ledger.Options{URL: c.Cloud.Database.URL, Dir: c.Cloud.DataDir}); err == nil {
		c.onStop(c.api.Ledger.Close)
	}
	return err
}

func (c *cloud) watchAlarms(context.Context) error {
	c.alarms = newAlarms(c.api.Ledger, c.Logger)
	c.background(c.alarms.run)
	return nil
}

func (c *cloud) startBroker(context.Context) error {
	if c.Link != nil {
		return nil
	}
	settings := c.Cloud.MQTT.Broker
	if settings.URL == "" {
		embedded, err := broker.Start(c.Cloud.MQTT.Listen, filepath.Join(c.Cloud.DataDir, "broker"), c.Logger)
		if err != nil {
			return err
		}
		c.onStop(func() error { embedded.Stop(); return nil })
		settings.URL = "tcp://" + embedded.Address
	}
	c.Link, c.addresses.Broker = mqttlink.New(settings), settings.URL
	return nil
}

func (c *cloud) startFleet(ctx context.Context) (err error) {
	if c.pool, err = notify.New(notify.Options{Logger: c.Logger}); err != nil {
		return err
	}
	c.api.Fleet, err = fleet.New(ctx, fleet.Options{
		Ledger: c.api.Ledger, Link: c.Link, Pool: c.pool, Alarms: c.alarms.Set, Log: c.Logger, Metrics: c.registry,
	})
	if err != nil {
		return err
	}
	c.background(c.api.Fleet.Run)
	// The pool drains while the link is still up, so that flags in flight are answered.
	c.onStop(func() error {
		grace, cancel := context.WithTimeout(context.Background(), drainWithin)
		defer cancel()
		if c.pool.Drain(grace) != nil {
			c.Logger.Warn("calls that were still in flight will be made again after the next start")
		}
		return nil
	})
	return nil
}

func (c *cloud) startIntake(context.Context) error {
	c.api.Intake = intake.New(c.api.Ledger, c.Logger, c.registry)
	return nil
}
