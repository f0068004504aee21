// Package tariff prices a stay by its length.
package tariff

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/internal/parking/money"
)

// Tariff holds all that pricing needs, so that it can travel without its lot file.
type Tariff struct {
	Name     string         `json:"name"`
	Currency money.Currency `json:"currency"`
	TimeZone string         `json:"time_zone"`
	Free     time.Duration  `json:"free_ns,omitzero"`
	Steps    []Step         `json:"steps"`
}

// Step charges Price for each started Every, during For. The last step has no end.
type Step struct {
	Every time.Duration `json:"every_ns"`
	Price money.Amount  `json:"price"`
	For   time.Duration `json:"for_ns,omitzero"`
}

// Hash names a tariff by its content.
type Hash string

// Of returns the tariff that a lot gives to new stays.
func Of(lot *config.Lot) (*Tariff, error) {
	written := lot.Tariffs[0]
	t := &Tariff{Name: written.Name, Currency: money.Currency(lot.Currency), TimeZone: lot.TimeZone, Free: written.Free}
	for _, step := range written.Steps {
		price, err := step.Price.Minor(lot.Currency)
		if err != nil {
			return nil, err
		}
		t.Steps = append(t.Steps, Step{Every: step.Every, Price: money.Amount(price), For: step.For})
	}
	return t, nil
}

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
	if err := decoder.Decode(&t); err != nil {
		return nil, fmt.Errorf("unreadable tariff: %w", err)
	}
	if len(t.Steps) == 0 || t.Steps[len(t.Steps)-1].For != 0 || t.Free < 0 {
		return nil, errors.New("unreadable tariff: it does not price every stay")
	}
	for i, step := range t.Steps {
		if step.Every < time.Second || step.For < 0 || step.Price < 0 || step.Price > config.MaxPrice {
			return nil, fmt.Errorf("unreadable tariff: step %d is out of range", i+1)
		}
	}
	return &t, nil
}
