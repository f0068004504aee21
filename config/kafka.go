package config

import (
	"regexp"

	"github.com/bojanz/currency"
)

// Kafka names a topic of payment notices, and how to read it.
type Kafka struct {
	Brokers []string `toml:"brokers,required"`
	Topic   string   `toml:"topic,required"`
	// Group is the consumer group. Clouds that share a ledger share it.
	Group string `toml:"group"`
	TLS   bool   `toml:"tls"`
	// SASL is empty where the brokers ask for no password.
	SASL SASLMechanism `toml:"sasl"`
	Credentials
	NoticeFormat
}

// SASLMechanism is a way to give Kafka a password.
type SASLMechanism string

// The mechanisms.
const (
	SASLPlain       SASLMechanism = "plain"
	SASLScramSHA256 SASLMechanism = "scram-sha-256"
	SASLScramSHA512 SASLMechanism = "scram-sha-512"
)

var topicPattern = regexp.MustCompile(`^[A-Za-z0-9._-]{1,249}$`)

func (k *Kafka) setDefaults() {
	k.Group = "boomgate"
	k.NoticeFormat = StandardNotice()
}

func (k *Kafka) check(r *report, at key) {
	if len(k.Brokers) == 0 {
		r.add(at.dot("brokers"), "needs at least one address")
	}
	for i, broker := range k.Brokers {
		r.check(at.dot("brokers").item(i), checkAddress(broker))
	}
	checkKafkaName(r, at.dot("topic"), k.Topic)
	checkKafkaName(r, at.dot("group"), k.Group)
	if !k.TLS && k.hasCertificates() {
		r.add(at.dot("tls"), "must be true, or the certificates would go unused")
	}
	if k.SASL != "" || k.Username+k.PasswordFile != "" {
		oneOf(r, at.dot("sasl"), k.SASL, SASLPlain, SASLScramSHA256, SASLScramSHA512)
		if k.PasswordFile == "" {
			r.add(at.dot("password_file"), "is required with sasl")
		}
	}
	k.Credentials.check(r, at)
	k.NoticeFormat.check(r, at)
}

func (f *NoticeFormat) check(r *report, at key) {
	oneOf(r, at.dot("amount_unit"), f.AmountUnit, MinorUnits, MajorUnits)
	if _, known := currency.GetDigits(f.Currency); f.Currency != "" && !known {
		r.add(at.dot("currency"), `%.70q is not an ISO 4217 code, such as "CNY" or "EUR"`, f.Currency)
	}
	need := func(name, field string) {
		if field == "" {
			r.add(at.dot("fields").dot(name), "needs the name of a field")
		}
	}
	need("id", f.Fields.ID)
	need("order", f.Fields.Order)
	need("amount", f.Fields.Amount)
	need("currency", f.Fields.Currency+f.Currency)
}

func checkKafkaName(r *report, at key, name string) {
	if !topicPattern.MatchString(name) {
		r.add(at, "%.70q is not a Kafka name: use letters, digits, dots, - and _", name)
	}
}
