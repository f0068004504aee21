package cloud

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"net/url"
	"path/filepath"
	"time"

	"github.com/boomgate/boomgate/cloud/internal/broker"
	"github.com/boomgate/boomgate/cloud/internal/enroll"
	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/internal/web"
	"github.com/boomgate/boomgate/sync/mqttlink"
)

func (c *cloud) startBroker(ctx context.Context) error {
	if c.Cloud.Enrollment != nil {
		return c.startEnrolling(ctx, *c.Cloud.Enrollment)
	}
	if c.Link != nil {
		return nil
	}
	settings := c.Cloud.MQTT.Broker
	if settings.URL == "" {
		embedded, err := c.embedBroker(nil)
		if err != nil {
			return err
		}
		settings.URL = "tcp://" + embedded.Address
	}
	c.Link, c.addresses.Broker = mqttlink.New(settings), settings.URL
	return nil
}

func (c *cloud) embedBroker(security *broker.Security) (*broker.Broker, error) {
	embedded, err := broker.Start(c.Cloud.MQTT.Listen, filepath.Join(c.Cloud.DataDir, "broker"), security, c.Logger)
	if err == nil {
		c.onStop(func() error { embedded.Stop(); return nil })
	}
	return embedded, err
}

// startEnrolling is startBroker for a cloud whose gates have certificates.
func (c *cloud) startEnrolling(ctx context.Context, settings config.Enrollment) error {
	authority, err := c.api.Ledger.Authority(ctx)
	if err != nil {
		return fmt.Errorf("cannot load the cloud's authority: %w", err)
	}
	listener, err := web.Listen(settings.Listen)
	if err != nil {
		return fmt.Errorf("enrollment: %w", err)
	}
	c.onStop(func() error { listener.Close(); return nil })
	host, port := settings.HostAndPort()
	mqtt := c.Cloud.MQTT.Broker
	options := enroll.Options{
		Ledger: c.api.Ledger, Authority: authority, ValidFor: settings.ValidFor, Now: time.Now, Log: c.Logger,
		Cloud: net.JoinHostPort(host, cmp.Or(port, portOf(listener.Addr().String()))), Broker: cmp.Or(settings.Broker, mqtt.URL),
		BrokerHosts: hostsOf(settings.Broker, mqtt.URL),
	}
	if mqtt.URL == "" && c.Link == nil {
		embedded, err := c.embedBroker(&broker.Security{Authority: authority, Hosts: append(options.BrokerHosts, host), Now: time.Now})
		if err != nil {
			return err
		}
		// Dialling the address that stands for every interface reaches this computer.
		mqtt.URL, options.Enforce = "tls://"+embedded.Address, embedded.Enforce
		options.Broker = cmp.Or(options.Broker, "tls://"+net.JoinHostPort(host, portOf(embedded.Address)))
	}
	office, err := enroll.Open(ctx, options)
	if err != nil {
		return err
	}
	c.api.Office = office
	c.background(ctx, office.Run)
	c.background(ctx, func(ctx context.Context) {
		if err := office.Serve(ctx, listener); err != nil {
			c.Logger.Error("gates can no longer enroll or renew", "error", err)
		}
	})
	if c.Link == nil {
		c.Link, c.addresses.Broker = mqttlink.NewWith(func() (mqttlink.Access, error) { return ownAccess(mqtt, office) }), mqtt.URL
	}
	return nil
}

// ownAccess shows the broker a certificate that the cloud has made for itself, unless the file names another.
func ownAccess(settings config.Broker, office *enroll.Office) (mqttlink.Access, error) {
	access, err := mqttlink.Load(settings)
	if err != nil || settings.CertFile != "" {
		return access, err
	}
	own, err := office.Credential()
	if err == nil {
		access.TLS = own.TowardsBroker(access.TLS, time.Now())
	}
	return access, err
}

func portOf(address string) string {
	_, port, _ := net.SplitHostPort(address) // It is one that is listened on.
	return port
}

func hostsOf(urls ...string) (hosts []string) {
	for _, text := range urls {
		if address, err := url.Parse(text); err == nil && text != "" {
			hosts = append(hosts, address.Hostname())
		}
	}
	return hosts
}
