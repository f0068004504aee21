package policy

import (
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"

	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/plate"
	"github.com/boomgate/boomgate/internal/parking/tariff"
)

// Class is a tariff and the cars that get it.
type Class struct {
	// Rules is the Tariff's travelling form, and Hash the name of that.
	Tariff *tariff.Tariff
	Rules  json.RawMessage
	Hash   tariff.Hash

	plates patterns
	lanes  []string
}

func classesOf(lot *config.Lot) ([]Class, error) {
	tariffs, err := tariff.Of(lot)
	classes := make([]Class, len(tariffs))
	for i, t := range tariffs {
		rules := t.Encode()
		classes[i] = Class{Tariff: t, Rules: rules, Hash: tariff.HashOf(rules), plates: patternsOf(lot.Tariffs[i].Plates), lanes: lot.Tariffs[i].Lanes}
		if len(rules) > maxRules {
			err = errors.Join(err, fmt.Errorf("tariff[%d]: its rules are over the limit of %d KiB", i+1, maxRules>>10))
		}
	}
	return classes, err
}

// maxRules leaves room for the rest of the fact that carries a tariff.
const maxRules = fact.MaxSize - 4<<10

// ClassOf returns the first class that a car fits, by its plate or its entry lane, or else the lot's first.
func (p *Policy) ClassOf(id plate.Plate, lane string) Class {
	for _, class := range p.Classes {
		if class.plates.match(id) || slices.Contains(class.lanes, lane) {
			return class
		}
	}
	return p.Class
}

func (p *Policy) ClassNamed(name string) (Class, bool) {
	if i := slices.IndexFunc(p.Classes, func(c Class) bool { return c.Tariff.Name == name }); i >= 0 {
		return p.Classes[i], true
	}
	return Class{}, false
}

// patterns are in the form of plates, with * and ?.
type patterns []string

var betweenWildcards = regexp.MustCompile(`[^*?]+`)

func patternsOf(written []string) (all patterns) {
	for _, pattern := range written {
		all = append(all, betweenWildcards.ReplaceAllStringFunc(pattern, func(part string) string {
			identity, err := plate.Parse(part)
			if err != nil && !errors.Is(err, plate.ErrBlank) {
				return "-" // No plate holds one, so a part that is too long matches nothing.
			}
			return string(identity)
		}))
	}
	return all
}

// match fits no stay code, which says nothing of its car.
func (all patterns) match(id plate.Plate) bool {
	return id != "" && id.CodeDigits() == "" && slices.ContainsFunc(all, func(pattern string) bool {
		matches, _ := path.Match(pattern, string(id)) // It holds only letters, digits and wildcards.
		return matches
	})
}
