package test

import (
	"crypto/tls"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"path/filepath"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
	"github.com/twmb/franz-go/pkg/sasl/plain"

	"github.com/boomgate/boomgate/internal/sim/incident"
	"github.com/boomgate/boomgate/internal/sim/rig"
)

func TestKafkaBacklogOutlivesAKilledCloud(t *testing.T) {
	t.Parallel()
	kafka := startKafka(t)
	m := startMall(t, kafka.Table())
	orders := m.orderAll(120)
	must(t, kafka.Pay(t.Context(), orders[:40]...))
	awaitCommitted(t, kafka, 40)
	m.awaitPaid(40)

	// The next 40 are stored, but neither committed nor acknowledged, when the cloud dies.
	arrived, release := m.holdNotices()
	restarted := make(chan struct{})
	kafka.ControlKey(int16(kmsg.OffsetCommit), func(kmsg.Request) (kmsg.Response, error, bool) {
		select {
		case <-restarted:
			kafka.DropControl()
			return nil, nil, false
		default:
			kafka.KeepControl()
			return nil, nil, true
		}
	})
	must(t, kafka.Pay(t.Context(), orders[40:80]...))
	m.awaitMetric(`notices_total{outcome="paid"}`, 80)
	eventually(t, func() error { return same("whether a call is in flight", len(arrived) > 0, true) })
	m.Kill()
	release()
	must(t, kafka.Pay(t.Context(), orders[80:]...))

	m.resume()
	close(restarted)
	awaitCommitted(t, kafka, 120)
	m.awaitPaid(120)
	m.awaitMetric(`notices_total{outcome="paid"}`, 40)
	if m.metric(`notices_total{outcome="repeat"}`) < 1 {
		t.Error("no notice was read twice, so the test has shown nothing")
	}
	m.awaitMetric(`kafka_lag_records{partition="3"}`, 0)
}

func TestUnusableKafkaRecordIsSetAsideAndReplayed(t *testing.T) {
	t.Parallel()
	kafka := startKafka(t)
	m := startMall(t, kafka.Table())
	orders := m.orderAll(3 + incident.Partitions)
	theirs := func(o rig.Order) []byte {
		return fmt.Appendf(nil, `{"trade_no":"t-%s","data":{"order":%q,"yuan":"5.00"}}`, o.ID, o.ID)
	}
	must(t, kafka.Produce(t.Context(), theirs(orders[0]), []byte("\xff\x00")))
	must(t, kafka.Pay(t.Context(), orders[3:]...))
	m.awaitPaid(incident.Partitions)
	awaitCommitted(t, kafka, 2+incident.Partitions)
	m.awaitAlarm("set_aside", true)

	type aside struct {
		Key, Source string
		Record      []byte
	}
	replayOf := map[string]string{}
	for _, a := range decode[struct{ Records []aside }](t, get(t, m.Client, "/api/v1/set-aside")).Records {
		must(t, contains("source", a.Source, "kafka payments/", "@0"))
		replayOf[string(a.Record)] = "/api/v1/set-aside/" + a.Key + "/replay"
	}
	mapped, garbage := replayOf[string(theirs(orders[0]))], replayOf["\xff\x00"]
	call(t, m.Client, http.MethodPost, mapped, "").wantProblem(http.StatusUnprocessableEntity, "order: it is missing")
	call(t, m.Client, http.MethodPost, garbage, string(orders[1].Paid().JSON())).want(http.StatusOK)

	must(t, m.Stop())
	m.tables += "amount_unit = 'major'\ncurrency = 'CNY'\nfields = { id = 'trade_no', order = 'data.order', amount = 'data.yuan' }\n"
	m.resume()
	call(t, m.Client, http.MethodPost, mapped, "").want(http.StatusOK)
	call(t, m.Client, http.MethodPost, mapped, "").wantProblem(http.StatusNotFound)
	must(t, kafka.Produce(t.Context(), theirs(orders[2])))
	m.awaitPaid(len(orders))
	m.awaitAlarm("set_aside", false)
}

func kafkaTable(address string) string {
	return fmt.Sprintf("[notices.kafka]\nbrokers = [%q]\ntopic = %q\n", address, incident.Topic)
}

// produceStray produces a notice for no order, which the cloud lists as an exception once it has read it.
func produceStray(t *testing.T, options ...kgo.Opt) {
	t.Helper()
	client, err := kgo.NewClient(append(options, kgo.DefaultProduceTopic(incident.Topic))...)
	must(t, err)
	defer client.Close()
	must(t, client.ProduceSync(t.Context(), kgo.SliceRecord(rig.Order{ID: "NONE", Amount: fee, Currency: "CNY"}.Paid().JSON())).FirstErr())
}

func (s *site) awaitStray() {
	s.t.Helper()
	eventually(s.t, func() error { return same("exceptions", s.exceptions(), []string{"unknown_order"}) })
}

func TestKafkaOverTLSWithEachSASLMechanism(t *testing.T) {
	t.Parallel()
	// This server only lends its certificate, which is good for 127.0.0.1.
	lender := httptest.NewTLSServer(nil)
	lender.Close()
	const password = "correct horse"
	options := []kfake.Opt{
		kfake.NumBrokers(1), kfake.SeedTopics(1, incident.Topic), kfake.EnableSASL(),
		kfake.TLS(&tls.Config{Certificates: lender.TLS.Certificates}),
	}
	for _, mechanism := range []string{"PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"} {
		options = append(options, kfake.Superuser(mechanism, strings.ToLower(mechanism), password))
	}
	cluster, err := kfake.NewCluster(options...)
	must(t, err)
	t.Cleanup(cluster.Close)
	address := cluster.ListenAddrs()[0]
	produceStray(t, kgo.SeedBrokers(address), kgo.SASL(plain.Auth{User: "plain", Pass: password}.AsMechanism()),
		kgo.DialTLSConfig(lender.Client().Transport.(*http.Transport).TLSClientConfig))

	for name, c := range map[string]struct{ mechanism, password, trust, trouble string }{
		"plain":          {"plain", password, "ca_file = 'ca.pem'", ""},
		"scram-256":      {"scram-sha-256", password, "ca_file = 'ca.pem'", ""},
		"scram-512":      {"scram-sha-512", password, "ca_file = 'ca.pem'", ""},
		"wrong-password": {"scram-sha-512", "battery staple", "ca_file = 'ca.pem'", "password"},
		"unknown-issuer": {"plain", password, "", "certificate"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newSite(t)
			writeFile(t, filepath.Join(s.dir, "ca.pem"), string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: lender.Certificate().Raw})))
			writeFile(t, filepath.Join(s.dir, "kafka.password"), c.password+"\n")
			s.tables = kafkaTable(address) +
				fmt.Sprintf("group = %q\ntls = true\n%s\nsasl = %[3]q\nusername = %[3]q\npassword_file = 'kafka.password'\n", name, c.trust, c.mechanism)
			s.start()
			if c.trouble == "" {
				s.awaitStray()
				return
			}
			eventually(t, func() error { return contains("the alarm", s.awaitAlarm("kafka", true), c.trouble) })
			must(t, same("exceptions", s.exceptions(), nil))
			must(t, same("whether the log holds the password", strings.Contains(s.Log(), c.password), false))
		})
	}
}

func TestCloudStartsAndStopsWithItsKafkaBrokersAway(t *testing.T) {
	t.Parallel()
	s, address := newSite(t), fixedAddress(t)
	s.tables = kafkaTable(address)
	s.start()
	s.awaitAlarm("kafka", true)

	cluster, err := kfake.NewCluster(kfake.Ports(int(netip.MustParseAddrPort(address).Port())), kfake.SeedTopics(1, incident.Topic))
	must(t, err)
	t.Cleanup(cluster.Close)
	produceStray(t, kgo.SeedBrokers(address))
	s.awaitStray()
	s.awaitAlarm("kafka", false)

	cluster.Close()
	must(t, s.Stop())
}
