package config

// Notices says how payment notices arrive.
type Notices struct {
	// SecretFile holds the Standard Webhooks secret. It is made on first start if it is missing.
	SecretFile string `toml:"secret_file"`
	// Kafka is nil where notices come only over HTTP.
	Kafka *Kafka `toml:"kafka"`
}

// NoticeFormat says where a producer's JSON keeps the parts of a notice.
type NoticeFormat struct {
	Fields     NoticeFields `toml:"fields"`
	AmountUnit AmountUnit   `toml:"amount_unit"`
	// Currency, if set, stands in where a notice names none.
	Currency string `toml:"currency"`
}

// NoticeFields names JSON fields. A dot steps into an object.
type NoticeFields struct {
	ID       string `toml:"id"`
	Order    string `toml:"order"`
	Amount   string `toml:"amount"`
	Currency string `toml:"currency"`
	// PaidAt is optional in a notice. An empty name means that it is never read.
	PaidAt string `toml:"paid_at"`
}

// AmountUnit says what a notice's amount counts.
type AmountUnit string

// The units.
const (
	// MinorUnits are fen, cents or yen: 500.
	MinorUnits AmountUnit = "minor"
	// MajorUnits have a decimal point: 5.00.
	MajorUnits AmountUnit = "major"
)

// StandardNotice returns the format of Boomgate's own notices.
func StandardNotice() NoticeFormat {
	return NoticeFormat{
		Fields:     NoticeFields{ID: "id", Order: "order", Amount: "amount", Currency: "currency", PaidAt: "paid_at"},
		AmountUnit: MinorUnits,
	}
}
