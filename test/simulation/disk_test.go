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
	found := records{}
	for id, r := range rs {
		if ours := r.Personal.Plate == c.plate || slices.Contains(c.stays, r.Stay); ours && (len(kinds) == 0 || slices.Contains(kinds, r.Kind)) {
			found[id] = r
		}
	}
	return found.inOrder()
}

// stored returns the facts that are committed on the node's disk, with no help from its program. It needs the lock.
func (n *node) stored() records {
	facts := records{}
	add := func(text []byte) (err error) {
		r, known := n.decoded[string(text)]
		if !known {
			err = json.Unmarshal(text, &r)
			n.decoded[string(text)] = r
		}
		facts[r.ID] = r
		return err
	}
	if n.isGate() {
		copied := filepath.Join(n.world.dir, n.name+".copy")
		must(n.t, n.storeCopy.update(filepath.Join(n.dir, "gate.db"), copied))
		must(n.t, readGateStore(copied, add))
	} else {
		must(n.t, readLedger(filepath.Join(n.dir, "ledger.db"), add))
	}
	return facts
}

// fileCopy keeps up a copy of a file that its program has locked. It is asked at every pulse, so it reuses its memory.
type fileCopy struct{ last, next bytes.Buffer }

// update reads until two readings agree, as imageOf does. The last call's counts as one, and then there is nothing to write.
func (c *fileCopy) update(from, to string) error {
	for changed := false; ; changed = true {
		file, err := os.Open(from)
		if err != nil {
			return err
		}
		c.next.Reset()
		_, err = c.next.ReadFrom(file)
		c.last, c.next = c.next, c.last
		switch err = errors.Join(err, file.Close()); {
		case err != nil:
			return err
		case !bytes.Equal(c.last.Bytes(), c.next.Bytes()):
		case changed:
			return overwrite(to, c.last.Bytes())
		default:
			return nil
		}
	}
}

// overwrite keeps the file's pages, which cost more to give back and take again than to fill.
func overwrite(path string, content []byte) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	return errors.Join(err, file.Truncate(int64(len(content))), file.Close())
}

func readGateStore(path string, each func([]byte) error) error {
	// Each fact follows a checksum and the feed's running hash.
	const header = 4 + 16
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
