package cloud

import (
	"context"
	"crypto/rand"
	"fmt"

	"github.com/boomgate/boomgate/cloud/internal/cluster"
	"github.com/boomgate/boomgate/cloud/internal/fleet"
	"github.com/boomgate/boomgate/cloud/internal/intake"
	"github.com/boomgate/boomgate/cloud/internal/ledger"
	"github.com/boomgate/boomgate/cloud/internal/monitor"
	"github.com/boomgate/boomgate/cloud/internal/outbox"
	"github.com/boomgate/boomgate/cloud/internal/provider"
	"github.com/boomgate/boomgate/cloud/notify"
	"github.com/boomgate/boomgate/internal/secret"
	"github.com/boomgate/boomgate/internal/signing"
)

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
	replica := cluster.Options{Sole: c.Cloud.MQTT.URL == "" && c.Link == nil, Secrets: c.api.AdminToken + string(c.api.NoticeSecret), Log: c.Logger}
	if c.api.Ledger, err = c.open(ctx, ledger.Options{URL: c.Cloud.Database.URL, Dir: c.Cloud.DataDir, Replica: &replica}); err == nil {
		c.onStop(c.api.Ledger.Close)
	}
	return err
}

func (c *cloud) startDelivering(ctx context.Context) (err error) {
	tuning := c.Cloud.Notify
	c.pool, err = notify.New(notify.Options{
		Policy: notify.Policy(tuning.Policy), Pick: notify.Pick(tuning.Pick), Min: tuning.Min, Max: tuning.Max,
		Amplifier: tuning.Amplifier, Damper: tuning.Damper, EvaluationRange: tuning.EvaluationRange, QueueLimit: tuning.QueueLimit,
		MaxActive: tuning.MaxActive, IdleTimeout: tuning.IdleTimeout, MaxUses: tuning.MaxUses, Logger: c.Logger,
	})
	if err != nil {
		return err
	}
	if c.api.Outbox, err = outbox.New(ctx, outbox.Options{Ledger: c.api.Ledger, Pool: c.pool, Log: c.Logger, Metrics: c.registry}); err != nil {
		return err
	}
	c.api.Fleet, err = fleet.New(ctx, fleet.Options{
		Ledger: c.api.Ledger, Link: c.Link, Pool: c.pool, Alarms: c.alarms, Log: c.Logger, Metrics: c.registry, ScopedUsers: c.Cloud.Enrollment != nil,
	})
	if err != nil {
		return err
	}
	c.background(context.Background(), c.api.Fleet.Run)
	c.background(context.Background(), c.api.Outbox.Record)
	c.lead(ctx, func(term context.Context) {
		// A cloud that is stopping lets its calls finish.
		if c.api.Outbox.Feed(term); ctx.Err() == nil {
			c.api.Outbox.StepDown()
		}
	})
	// The pool drains while the link is up and endings are recorded, so that calls in flight count.
	c.onStop(func() error {
		c.Logger.Info("finishing the calls in flight", "within", tuning.DrainWithin)
		grace, cancel := context.WithTimeout(context.Background(), tuning.DrainWithin)
		defer cancel()
		if c.pool.Drain(grace) != nil {
			c.Logger.Warn("calls that were still in flight will be made again after the next start")
		}
		return nil
	})
	return nil
}

func (c *cloud) startIntake(ctx context.Context) (err error) {
	c.api.Providers = provider.New(c.api.Ledger)
	c.onStop(func() error { c.api.Providers.Close(); return nil })
	c.api.Intake = intake.New(c.api.Ledger, c.Logger, c.registry)
	if settings := c.Cloud.Notices.Kafka; settings != nil {
		if c.kafka, err = c.api.Intake.NewConsumer(*settings); err != nil {
			return err
		}
		c.background(ctx, c.kafka.Run)
		c.background(ctx, c.kafka.Watch)
	}
	return nil
}

func (c *cloud) startMonitor(ctx context.Context) error {
	c.api.Monitor = &monitor.Monitor{Ledger: c.api.Ledger, Pool: c.pool, Outbox: c.api.Outbox, Kafka: c.kafka, Alarms: c.alarms, Log: c.Logger}
	c.api.Monitor.Gates, c.api.Monitor.Limits, c.api.Monitor.DataDir = c.api.Fleet.Gates, c.Cloud.Alerts, c.Cloud.DataDir
	c.background(ctx, c.api.Monitor.Run)
	return c.registry.Register(c.api.Monitor)
}
