//go:build !services

package test

import (
	"path/filepath"

	mqtt "github.com/eclipse/paho.mqtt.golang"

	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/internal/credentials"
	"github.com/boomgate/boomgate/internal/sim/rig"
)

// trustBroker readies the site's broker for certificates, and returns what an operator must do after each change.
func (*site) trustBroker() (apply func()) { return func() {} }

// trustSetPrices has an MQTT user publish a lot file.
func (s *site) trustSetPrices(g *gate) {
	dir := s.t.TempDir()
	s.trustManage("mqtt", "add", "pricing", "--lots", "central", "--dir", dir)
	settings, _, err := credentials.Load(config.Credentials{
		CAFile: filepath.Join(dir, "authority.crt"), CertFile: filepath.Join(dir, "pricing.crt"), KeyFile: filepath.Join(dir, "pricing.key"),
	})
	must(s.t, err)
	client := mqtt.NewClient(mqtt.NewClientOptions().AddBroker("tls://" + s.brokerAddress).SetClientID("boomgate-user-pricing").SetTLSConfig(settings))
	must(s.t, finish(client.Connect()))
	defer client.Disconnect(0)
	must(s.t, finish(client.Publish("boomgate/v1/lots/central/config/set", 1, false, rig.Lot{Version: 2}.Text())))
	g.awaitVersion(2)
}
