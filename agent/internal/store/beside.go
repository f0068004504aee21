package store

import (
	"bytes"
	"encoding/json"
	"os"
	"slices"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/secret"
)

// copyLotFile keeps the lot file, with its prices and its staff, where damage to the store cannot reach.
func (s *Store) copyLotFile() {
	file, err := s.LotFile()
	if err != nil || s.path == "" {
		return
	}
	path := s.path + lotSuffix
	if file.Text == nil {
		_ = os.Remove(path) // There is seldom one.
		return
	}
	encoded, _ := json.Marshal(file) // Bytes and a boolean always encode.
	record := slices.Concat(lotKey, lotBucket.checksum(lotKey, encoded), encoded)
	if was, _ := os.ReadFile(path); !bytes.Equal(was, record) {
		_ = secret.Write(path, record) // The store has the file, and the next start tries again.
	}
}

// readLotCopy returns nil if there is none that is whole.
func readLotCopy(store string) *LotFile {
	record, _ := os.ReadFile(store + lotSuffix)
	return provedJSON[LotFile](lotBucket, record, lotKey)
}

// Bequeath leaves facts that the store cannot take to the next that is opened.
func (s *Store) Bequeath(facts []fact.Fact) error {
	var records []json.RawMessage
	listed := map[uuid.UUID]bool{}
	for _, f := range slices.Concat(s.Inherited(), facts) {
		if !listed[f.ID] {
			records, listed[f.ID] = append(records, f.Record()), true
		}
	}
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	// Escaping would change the records' bytes, which seals cover.
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(records); err != nil {
		return err
	}
	return secret.Write(s.path+heldSuffix, text.Bytes())
}

func (s *Store) bequest() (facts []fact.Fact) {
	var records []json.RawMessage
	text, _ := os.ReadFile(s.path + heldSuffix) // There is seldom one.
	_ = json.Unmarshal(text, &records)
	for _, record := range records {
		if f, err := fact.Decode(record); err == nil {
			facts = append(facts, f)
		}
	}
	return facts
}

// takeOver deals with the files beside a store that has just been opened.
func (s *Store) takeOver() {
	if s.standIn != nil {
		return
	}
	s.saveSuspicion()
	s.copyLotFile()
	if len(s.Inherited()) > 0 {
		_ = s.Commit() // If it fails, each later one tries again.
	}
}

// Inherited returns what the last run bequeathed, until a commit has stored it.
func (s *Store) Inherited() []fact.Fact {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.inherited
}
