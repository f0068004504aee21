package config_test

import (
	"strings"
	"testing"
	"time"

	"github.com/boomgate/boomgate/config"
)

const enrollingCloud = `[enrollment]
host = "cloud.example.com"
`

func TestEnrollmentOpensTheEmbeddedBrokerToOtherComputers(t *testing.T) {
	cloud, err := config.ParseCloud("f", []byte(enrollingCloud))
	if err != nil {
		t.Fatal(err)
	}
	if want := (config.Enrollment{Host: "cloud.example.com", Listen: ":8884", ValidFor: 90 * 24 * time.Hour}); *cloud.Enrollment != want || cloud.MQTT.Listen != ":8883" {
		t.Errorf("got %+v, and the broker on %s", cloud.Enrollment, cloud.MQTT.Listen)
	}
	for _, host := range []string{"cloud.example.com:443", "192.0.2.1", "2001:db8::1", "[2001:db8::1]:443"} {
		if _, err := config.ParseCloud("f", []byte(strings.Replace(enrollingCloud, "cloud.example.com", host, 1))); err != nil {
			t.Error(err)
		}
	}
	if gate, err := config.ParseGate("f", []byte(strings.Replace(plainGate, "[cloud]\nbroker", "[cloud]\n#", 1))); err != nil || !gate.Cloud.Enrolls() || !gate.Cloud.Sync {
		t.Errorf("a bare [cloud] gave %+v, %v", gate, err)
	}
}

func TestEnrollmentFaults(t *testing.T) {
	expectEachMistake(t, config.ParseCloud, enrollingCloud, []mistake{
		{"host =", "# =", "f:1: enrollment.host: is required"},
		{"cloud.example", "https://cloud.example", "f:2: enrollment.host: must be the name or address"},
		{"cloud.example.com", "0.0.0.0", "f:2: enrollment.host: must be the name or address"},
		{"host", "valid_for = '1h'\nhost", "f:2: enrollment.valid_for: must be from"},
		{"host", "broker = 'tcp://mqtt:1883'\nhost", `f:2: enrollment.broker: must look like "tls://`},
		{"[enrollment]", "[mqtt]\nbroker = 'tcp://mqtt:1883'\n[enrollment]", "f:3: enrollment.broker: is required"},
	})
}
