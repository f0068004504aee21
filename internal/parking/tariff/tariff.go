// Package tariff prices a stay.
package tariff

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/internal/bounds"
	"github.com/boomgate/boomgate/internal/parking/money"
)

// Tariff holds all that pricing needs, so that it can travel without its lot file. config.Tariff explains the fields.
type Tariff struct {
	Name         string          `json:"name"`
	Currency     money.Currency  `json:"currency"`
	TimeZone     string          `json:"time_zone"`
	Free         time.Duration   `json:"free_ns,omitzero"`
	FreeDeducted bool            `json:"free_deducted,omitzero"`
	Fee          money.Amount    `json:"fee,omitzero"`
	Steps        []Step          `json:"steps"`
	Restart      Period          `json:"restart,omitzero"`
	Bands        []Band          `json:"bands,omitempty"`
	CutUnits     bool            `json:"cut_units,omitzero"`
	Caps         []Cap           `json:"caps,omitempty"`
	Holidays     []config.Date   `json:"holidays,omitempty"`
	Times        Thousandths     `json:"times,omitzero"`
	Tax          *Tax            `json:"tax,omitempty"`
	RoundTo      money.Amount    `json:"round_to,omitzero"`
	Rounding     config.Rounding `json:"rounding,omitzero"`
	// WaiveBelow is the lot's WaiveTopUpBelow.
	WaiveBelow money.Amount `json:"waive_below,omitzero"`
}

type Step struct {
	Every time.Duration `json:"every_ns"`
	Price money.Amount  `json:"price"`
	By    time.Duration `json:"by_ns,omitzero"`
	For   time.Duration `json:"for_ns,omitzero"`
}

// Band has its own steps, or none: it never falls back on its tariff's.
type Band struct {
	Name  string           `json:"name"`
	Hours []config.Stretch `json:"hours"`
	Steps []Step           `json:"steps,omitempty"`
	Fee   money.Amount     `json:"fee,omitzero"`
	Cap   *money.Amount    `json:"cap,omitempty"`
}

type Cap struct {
	Per     Period         `json:"per"`
	Amounts []money.Amount `json:"amounts"`
	Once    bool           `json:"once,omitzero"`
}

// Period has one of its fields set. With neither it is the whole stay.
type Period struct {
	Length time.Duration `json:"ns,omitzero"`
	Day    bool          `json:"day,omitzero"`
	Band   bool          `json:"band,omitzero"`
}

type Tax struct {
	Name     string      `json:"name"`
	Percent  Thousandths `json:"percent"`
	Included bool        `json:"included,omitzero"`
}

// Thousandths keeps a factor exact: 1500 is 1.5.
type Thousandths int64

// Whole is 100 percent.
const Whole Thousandths = 100_000

func (t Thousandths) String() string { return fmt.Sprint(float64(t) / 1000) }

// Hash names a tariff by its content.
type Hash string

// Encode returns the form in which the tariff travels and is hashed.
func (t *Tariff) Encode() json.RawMessage {
	encoded, _ := json.Marshal(t) // Strings and integers always encode.
	return encoded
}

// HashOf names an encoded tariff.
func HashOf(encoded []byte) Hash {
	sum := sha256.Sum256(encoded)
	return Hash(hex.EncodeToString(sum[:16]))
}

// Decode reads an encoded tariff. It refuses one with rules that it does not
// know, because ignoring a later version's rule could overcharge a driver.
func Decode(encoded []byte) (*Tariff, error) {
	decoder := json.NewDecoder(bytes.NewReader(encoded))
	decoder.DisallowUnknownFields()
	var t Tariff
	err := decoder.Decode(&t)
	if err == nil {
		err = t.check()
	}
	if err != nil {
		return nil, fmt.Errorf("unreadable tariff: %w", err)
	}
	return &t, nil
}

// check makes sure that pricing ends, and gives no negative fee.
func (t *Tariff) check() error {
	if len(t.Steps)+len(t.Bands) == 0 && t.Fee == 0 {
		return errors.New("it does not price every stay")
	}
	sound := t.Free >= 0 && soundPrices(t.Fee, t.RoundTo) && soundSteps(t.Steps) && t.Restart.sound() &&
		t.Times >= 0 && (t.Tax == nil || t.Tax.Percent >= 0) && t.shares() <= bounds.MaxShares &&
		slices.Contains([]config.Rounding{"", config.RoundDown, config.RoundUp}, t.Rounding)
	for _, band := range t.Bands {
		sound = sound && soundSteps(band.Steps) && soundPrices(band.Fee) && (band.Cap == nil || soundPrices(*band.Cap))
	}
	for _, limit := range t.Caps {
		sound = sound && limit.Per.sound() && !limit.Per.Band && len(limit.Amounts) > 0 && soundPrices(limit.Amounts...)
	}
	if !sound {
		return errors.New("one of its rules is out of range")
	}
	if t.ByClock() {
		_, err := zoneOf(t.TimeZone)
		return err
	}
	return nil
}

func (p Period) sound() bool { return p.Length == 0 || p.Length >= time.Hour }

func soundPrices(prices ...money.Amount) bool {
	return !slices.ContainsFunc(prices, func(p money.Amount) bool { return p < 0 || p > bounds.MaxPrice })
}

func soundSteps(steps []Step) bool {
	for i, step := range steps {
		divides := step.By == 0 || step.By >= time.Second && step.Every%step.By == 0
		if step.Every < time.Second || step.Every > longestStay || !divides || !soundPrices(step.Price) ||
			step.For < 0 || step.For > longestStay/100+24*time.Hour || (step.For == 0) != (i == len(steps)-1) {
			return false
		}
	}
	return true
}

// ByClock reports whether the fee depends on when a stay is, as well as on its length.
func (t *Tariff) ByClock() bool {
	return len(t.Bands) > 0 || t.Restart.Day || slices.ContainsFunc(t.Caps, func(c Cap) bool { return c.Per.Day })
}

// shares is into how many parts a minor unit is cut, so that every step charges whole ones.
func (t *Tariff) shares() int64 {
	parts := int64(1)
	cut := func(steps []Step) {
		for _, step := range steps {
			parts = bounds.Shares(parts, step.Every, step.By)
		}
	}
	cut(t.Steps)
	for _, band := range t.Bands {
		cut(band.Steps)
	}
	return parts
}
