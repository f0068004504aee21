package simulation

import (
	"bytes"
	"cmp"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	bolt "go.etcd.io/bbolt"
	_ "modernc.org/sqlite" // The cloud's default database.
)

// image is the files of a disk, by their paths.
type image map[string][]byte

// imageOf reads a folder until two readings agree. Its program may be writing, and that makes the image one instant's.
func imageOf(dir string) (image, error) {
	var last image
	for {
		files := image{}
		err := fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
			// SQLite's shared memory dies with its process.
			if err == nil && entry.Type().IsRegular() && !strings.HasSuffix(name, "-shm") {
				files[name], err = os.ReadFile(filepath.Join(dir, name))
			}
			if name != "." && errors.Is(err, fs.ErrNotExist) {
				delete(files, name)
				return nil
			}
			return err
		})
		if err != nil || last != nil && maps.EqualFunc(files, last, bytes.Equal) {
			return files, err
		}
		last = files
	}
}

func (files image) writeTo(dir string) error {
	err := os.MkdirAll(dir, 0o700)
	for name, content := range files {
		path := filepath.Join(dir, name)
		err = errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, content, 0o600))
	}
	return err
}

// record is a fact, as docs/protocol.md describes it.
type record struct {
	ID, Stay, Gate, Kind string
	At                   time.Time
	Body                 struct {
		Lane, Reason, Reference, Method string
		Amount                          int
	}
	Personal struct{ Plate string }
}

func (r record) String() string {
	words := strings.Fields(fmt.Sprintln(r.Kind, r.Personal.Plate, r.Body.Reason, r.Body.Reference))
	return fmt.Sprintf("<%s, by %s>", strings.Join(words, " "), cmp.Or(r.Gate, "the cloud"))
}

// records are by id.
type records map[string]record

func (rs records) has(r record) bool { return rs[r.ID].ID != "" }

func (rs records) inOrder() []record {
	return slices.SortedFunc(maps.Values(rs), func(a, b record) int { return cmp.Or(a.At.Compare(b.At), cmp.Compare(a.ID, b.ID)) })
}

// about returns a car's facts of some kinds, or of all.
func (rs records) about(c *car, kinds ...string) []record {
	return slices.DeleteFunc(rs.inOrder(), func(r record) bool {
		ours := r.Personal.Plate == c.plate || slices.Contains(c.stays, r.Stay)
		return !ours || len(kinds) > 0 && !slices.Contains(kinds, r.Kind)
	})
}

// stored returns the facts that are committed on the node's disk, with no help from its program. It needs the lock.
func (n *node) stored() records {
	facts := records{}
	add := func(text []byte) error {
		var r record
		err := json.Unmarshal(text, &r)
		facts[r.ID] = r
		return err
	}
	if n.isGate() {
		must(n.t, readGateStore(n.image()["gate.db"], n.dir+".copy", add))
	} else {
		must(n.t, readLedger(filepath.Join(n.dir, "ledger.db"), add))
	}
	return facts
}

// readGateStore works on a copy, since the gate has its file locked.
func readGateStore(file []byte, path string, each func([]byte) error) error {
	// Each fact follows a checksum and the feed's running hash.
	const header = 4 + 16
	if err := os.WriteFile(path, file, 0o600); err != nil {
		return err
	}
	defer os.Remove(path)
	db, err := bolt.Open(path, 0o600, &bolt.Options{ReadOnly: true})
	if err != nil {
		return err
	}
	defer db.Close()
	return db.View(func(tx *bolt.Tx) error {
		return tx.Bucket([]byte("feed")).ForEach(func(_, value []byte) error { return each(value[header:]) })
	})
}

func readLedger(path string, each func([]byte) error) error {
	db, err := sql.Open("sqlite", "file:"+path+"?mode=ro&_pragma=busy_timeout(5000)")
	if err != nil {
		return err
	}
	defer db.Close()
	rows, err := db.Query(`SELECT record FROM facts`)
	if err != nil {
		return err
	}
	defer rows.Close()
	for err == nil && rows.Next() {
		var text []byte
		if err = rows.Scan(&text); err == nil {
			err = each(text)
		}
	}
	return errors.Join(err, rows.Err())
}
