package ledger

import (
	"errors"
	"fmt"
	"strings"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/cloud/internal/orders"
	"github.com/boomgate/boomgate/internal/parking/fact"
)

// derivedVersion is that of the ids of a provider's stays, which anybody can work out in advance.
const derivedVersion = 5

// overreach says what a fact claims that is not its sender's to claim. The gate is empty for a lot's provider.
func (t *tx) overreach(lot *heldLot, f fact.Fact, gate string) (fault, err error) {
	if fault := t.key.Check(f); fault != nil {
		return fault, nil
	}
	for _, id := range staysNamed(f) {
		if id == uuid.Nil {
			continue
		}
		owner, err := t.ownerOf(id)
		if err != nil {
			return nil, err
		}
		if owner != "" && owner != lot.ID || owner == "" && gate != "" && id.Version() == derivedVersion {
			return fmt.Errorf("it names a stay that belongs to another lot than %q", lot.ID), nil
		}
	}
	if gate == "" {
		return nil, nil
	}
	if fault := notAGatesWord(f); fault != nil || f.Gate == "" || f.Gate == gate {
		return fault, nil
	}
	// A gate hands its neighbours' facts back to a restored cloud, so it may name them.
	home, err := t.memos.gates.get(t, key{id: f.Gate})
	if home != "" && home != lot.ID {
		return fmt.Errorf("it names a gate of another lot than %q", lot.ID), nil
	}
	return nil, err
}

func staysNamed(f fact.Fact) [2]uuid.UUID {
	switch body := f.Body.(type) {
	case fact.Entered:
		return [2]uuid.UUID{f.Stay, body.Replaces}
	case fact.Joined:
		return [2]uuid.UUID{f.Stay, body.To}
	}
	return [2]uuid.UUID{f.Stay}
}

func notAGatesWord(f fact.Fact) error {
	switch body := f.Body.(type) {
	case fact.Entered:
		if body.Provider != "" {
			return errors.New("it names a provider, which no gate does")
		}
	case fact.Paid:
		// A payment counts once for each reference, so this one could take an online payment's place.
		if body.Method != fact.Online && strings.HasPrefix(body.Reference, orders.ReferencePrefix) {
			return errors.New("it has the reference of an online payment")
		}
		return misnamesCode(f, body)
	}
	return nil
}
