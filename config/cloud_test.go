package config_test

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/boomgate/boomgate/config"
)

const kafkaCloud = `[mqtt]
listen = "127.0.0.1:1883"
[notices.kafka]
brokers = ["kafka:9093"]
topic = "payments"
tls = true
ca_file = "ca.pem"
sasl = "plain"
username = "boomgate"
password_file = "kafka.password"
amount_unit = "major"
currency = "CNY"
fields = { amount = "data.total" }
[notify]
min = 8
[database]
url = "postgres://db/boomgate"
`

func TestACloudFileHasDefaultsAndPathsRelativeToItself(t *testing.T) {
	got, err := config.ParseCloud("/srv/cloud.toml", []byte(kafkaCloud))
	if err != nil {
		t.Fatal(err)
	}
	want := &config.Cloud{
		DataDir: "/srv/cloud-data", Listen: "127.0.0.1:8090", AdminTokenFile: "/srv/admin.token",
		MQTT: config.MQTT{Listen: "127.0.0.1:1883"}, Database: config.Database{URL: "postgres://db/boomgate"},
		Notify: config.Notify{Min: 8, DrainWithin: 10 * time.Second}, PayPage: config.PayPage{RequestsPerMinute: 600, SearchesPerMinute: 30},
		Alerts: config.Alerts{
			GateSilentAfter: 2 * time.Minute, ClockSkew: 30 * time.Second, ClockUnsynchronisedAfter: time.Hour, NoticesLateAfter: 10 * time.Second, LowDiskMB: 1000,
		},
		Notices: config.Notices{SecretFile: "/srv/notices.secret", Kafka: &config.Kafka{
			Brokers: []string{"kafka:9093"}, Topic: "payments", Group: "boomgate", TLS: true, SASL: config.SASLPlain,
			Credentials: config.Credentials{Username: "boomgate", PasswordFile: "/srv/kafka.password", CAFile: "/srv/ca.pem"},
			NoticeFormat: config.NoticeFormat{AmountUnit: config.MajorUnits, Currency: "CNY", Fields: config.NoticeFields{
				ID: "id", Order: "order", Amount: "data.total", Currency: "currency", PaidAt: "paid_at",
			}},
		}},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestCloudFileFaults(t *testing.T) {
	expectEachMistake(t, config.ParseCloud, kafkaCloud, []mistake{
		{"127.0.0.1", "0.0.0.0", "f:2: mqtt.listen: must be a loopback address"},
		{"[mqtt]", "[mqtt]\nbroker = 'tcp://mqtt:1883'", "f:3: mqtt.listen: is the embedded broker's address"},
		{`["kafka:9093"]`, "[]", "f:4: notices.kafka.brokers: needs at least one address"},
		{":9093", "", "f:4: notices.kafka.brokers[1]: "},
		{`topic = "payments"`, "", "f:3: notices.kafka.topic: is required"},
		{"payments", "pay ments", `f:5: notices.kafka.topic: "pay ments" is not a Kafka name`},
		{"true", "false", "f:6: notices.kafka.tls: must be true"},
		{"ca_file", "cert_file", "f:3: notices.kafka.key_file: is required with cert_file"},
		{"plain", "gssapi", `f:8: notices.kafka.sasl: "gssapi" is not one of`},
		{`username = "boomgate"`, "", "f:3: notices.kafka.username: is required"},
		{`password_file = "kafka.password"`, "", "f:3: notices.kafka.password_file: is required with sasl"},
		{"major", "yuan", `f:11: notices.kafka.amount_unit: "yuan" is not one of`},
		{"CNY", "RMB", `f:12: notices.kafka.currency: "RMB" is not an ISO 4217 code`},
		{"data.total", "", "f:13: notices.kafka.fields.amount: needs the name of a field"},
		{"min = 8", "min = 0", "f:15: notify.min: 0 is out of range"},
		{"min = 8", "min = 8\nmax = 4", "f:16: notify.max: 4 is out of range"},
		{"min = 8", "policy = 'eager'", `f:15: notify.policy: "eager" is not one of`},
		{"min = 8", "drain_within = '1h'", "f:15: notify.drain_within: "},
		{"min = 8", "amplifier = nan", "f:15: notify.amplifier: "},
		{"[database]", "[pay_page]\nlisten = '8091'\n[database]", `f:17: pay_page.listen: "8091" is not a host and a port`},
		{"[mqtt]", "trusted_proxies = ['nginx']\n[mqtt]", `f:1: trusted_proxies[1]: "nginx" is not an IP address`},
		{"[mqtt]", "trusted_proxies = ['::1', '0.0.0.0/0']\n[mqtt]", "f:1: trusted_proxies[2]: would believe anyone"},
		{"[mqtt]", "cert_file = 'cloud.pem'\n[mqtt]", "f: key_file: is required with cert_file"},
		{"[database]", "[pay_page]\ncert_file = 'a'\nkey_file = 'b'\n[database]", "f:17: pay_page.cert_file: is for pay_page.listen"},
		{"[database]", "[pay_page]\nsearches_per_minute = 0\n[database]", "f:17: pay_page.searches_per_minute: 0 is out of range"},
		{"[database]", "[alerts]\nclock_skew = '1s'\n[database]", "f:17: alerts.clock_skew: 1s is out of range"},
		{"[database]", "[holds]\nredis_url = 'localhost:6379'\n[database]", "f:17: holds.redis_url: must start with"},
		{"postgres:", "mysql:", "f:17: database.url: must start with"},
	})
}
