// Package cloud runs Boomgate's cloud: the ledger, the HTTP API, and the link to the gates.
package cloud

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"net"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/boomgate/boomgate/cloud/internal/api"
	"github.com/boomgate/boomgate/cloud/internal/console"
	"github.com/boomgate/boomgate/cloud/internal/intake"
	"github.com/boomgate/boomgate/cloud/internal/ledger"
	"github.com/boomgate/boomgate/cloud/notify"
	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/internal/alarmlog"
	"github.com/boomgate/boomgate/internal/parking/alarm"
	"github.com/boomgate/boomgate/sync/link"
)

// Options says which cloud to run. Only Cloud is required.
type Options struct {
	// Cloud comes from [config.ParseCloud].
	Cloud *config.Cloud
	// Link takes the place of the MQTT connection, and of the embedded broker.
	Link link.Link
	// Listener takes the place of the API's listen address. Run closes it once it has served on it.
	Listener net.Listener
	// Logger defaults to [slog.Default].
	Logger *slog.Logger
	// Ready is called once the API answers.
	Ready func(Addresses)
}

// Addresses says where a running cloud listens.
type Addresses struct {
	API net.Addr
	// PayPage is nil unless the pages for phones have an address of their own.
	PayPage net.Addr
	// Broker is the URL of the broker that the cloud uses. It is empty where Options.Link was given.
	Broker string
}

// Run runs the cloud until ctx ends, and then finishes the work in hand. It
// needs its database to start, but not its broker.
func Run(ctx context.Context, options Options) error { return run(ctx, options, ledger.Open) }

type ledgerOpener func(context.Context, ledger.Options) (*ledger.Ledger, error)

func run(ctx context.Context, options Options, open ledgerOpener) (err error) {
	if options.Cloud == nil {
		return errors.New("cloud: Options.Cloud is required")
	}
	c := &cloud{Options: options, open: open}
	c.Logger = cmp.Or(c.Logger, slog.Default())
	c.api.Log, c.alarms = c.Logger, alarm.NewSet(alarmlog.To(c.Logger))
	c.registry = prometheus.NewRegistry()
	// The default registry has the process's own metrics.
	c.api.Metrics = promhttp.HandlerFor(prometheus.Gatherers{c.registry, prometheus.DefaultGatherer}, promhttp.HandlerOpts{})
	c.api.PrivateMetrics = c.Cloud.PrivateMetrics
	listener, url, err := listen(c.Listener, c.Cloud.Listen, c.Cloud.HTTPS)
	if err != nil {
		return err
	}
	defer listener.Close()
	defer func() { err = errors.Join(err, c.stop()) }()

	// Each part stops before those that it was started after.
	for _, start := range []func(context.Context) error{
		c.loadSecrets, c.openLedger, c.startBroker, c.startDelivering, c.startIntake, c.startCheckout, c.startSales, c.startImports, c.startPrivacy, c.startMonitor, c.startPhonePages,
	} {
		if err := start(ctx); errors.Is(err, context.Canceled) && ctx.Err() != nil {
			// Being told to stop while starting is no failure.
			return nil
		} else if err != nil {
			return err
		}
	}
	c.addresses.API = listener.Addr()
	handler := console.Console{API: c.api.Handler(), Changed: c.api.Fleet.Changed, Log: c.Logger}.Handler()
	c.Logger.Info("cloud running", "api", url, "broker", c.addresses.Broker)
	c.warnOfPlainHTTP()
	if c.Ready != nil {
		c.Ready(c.addresses)
	}
	return c.serve(ctx, listener, handler)
}

// cloud is the parts of a running cloud.
type cloud struct {
	Options
	open      ledgerOpener
	api       api.API
	registry  *prometheus.Registry
	alarms    *alarm.Set
	kafka     *intake.Consumer
	pool      *notify.Pool
	addresses Addresses
	stops     []func() error
}

func (c *cloud) onStop(stop func() error) { c.stops = append(c.stops, stop) }

// background runs a part until ctx ends or its turn comes to stop.
func (c *cloud) background(ctx context.Context, run func(context.Context)) {
	ctx, cancel := context.WithCancel(ctx)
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

// lead is background for a job that only one replica may do at a time.
func (c *cloud) lead(ctx context.Context, job func(context.Context)) {
	c.background(ctx, func(ctx context.Context) { c.api.Ledger.Cluster.WhileLeading(ctx, job) })
}

func (c *cloud) stop() (err error) {
	for i := len(c.stops) - 1; i >= 0; i-- {
		err = errors.Join(err, c.stops[i]())
	}
	return err
}
