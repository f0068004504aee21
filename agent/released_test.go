package agent_test

import (
	"bytes"
	"context"
	"crypto/sha256"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/uuid"
	bolt "go.etcd.io/bbolt"

	"github.com/boomgate/boomgate/agent"
	"github.com/boomgate/boomgate/agent/internal/gatetest"
	"github.com/boomgate/boomgate/agent/internal/identity"
	"github.com/boomgate/boomgate/agent/internal/paycodes"
	"github.com/boomgate/boomgate/agent/internal/store"
	"github.com/boomgate/boomgate/drivers"
	"github.com/boomgate/boomgate/internal/enrollment"
	"github.com/boomgate/boomgate/internal/handover"
	"github.com/boomgate/boomgate/internal/ids"
	"github.com/boomgate/boomgate/internal/lotauthority"
	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/paycode"
	"github.com/boomgate/boomgate/internal/parking/retention"
	"github.com/boomgate/boomgate/internal/pki"
	"github.com/boomgate/boomgate/internal/released"
	"github.com/boomgate/boomgate/sync/wire"
)

// keptGate has no way out: its broker and its LAN are stood in for. keptEnrolled is the same gate with its cloud's certificate.
const (
	keptLanes = `gate = "north"
data_dir = "data"
low_disk_mb = 0
io.board.driver = "external"
lane = [
  { id = "in", direction = "entry", camera = { driver = "external" }, open = { io = "board", line = 0 } },
  { id = "out", direction = "exit", camera = { driver = "external" }, open = { io = "board", line = 1 } },
]
`
	keptGate = keptLanes + `cloud.broker = "tcp://127.0.0.1:1883"
lan = { identity_file = "authority/north.pem", neighbours = ["south.invalid:7443"] }
`
	keptEnrolled = keptLanes + "[cloud]\n"
)

var discard = slog.New(slog.DiscardHandler)

// gateNotes is what a reader must be told of a fixture.
type gateNotes struct {
	Routes  []string
	Picture string
	Stay    uuid.UUID
	Code    paycode.Code
}

func TestReleasedGate(t *testing.T) {
	t.Parallel()
	var metrics released.Surface
	released.Keep(t, "gate", func(t *testing.T, dir string) {
		writeIdentities(t, dir)
		released.At(t, released.Written, func(t *testing.T) { metrics = writeGate(t, dir) })
		released.Unsampled("buckets", emptyBuckets(filepath.Join(dir, "data", store.FileName))...)
	}, func(t *testing.T, dir string) released.Answers {
		answers := released.Answers{}
		released.At(t, released.Opened, func(t *testing.T) {
			readIdentities(answers, dir)
			readGate(t, answers, dir)
		})
		return answers
	})
	released.Promise(t, "gate-metrics", metrics)
}

type unplugged struct{}

func (unplugged) Listen(context.Context, string) (net.Listener, error) {
	return nil, errors.New("unplugged")
}
func (unplugged) Dial(context.Context, string) (net.Conn, error) { return nil, errors.New("unplugged") }

// runKept returns the gate, and its entry's camera.
func runKept(t *testing.T, dir string, log *slog.Logger, now func() (time.Time, bool)) (*released.Server, drivers.CameraEvents) {
	in := make(gatetest.Camera, 1)
	board := gatetest.Board{
		Events: make(chan drivers.BoardEvents, 1), OnPulse: func(context.Context, int) error { return nil }, OnHold: func(int, bool) error { return nil },
	}
	server := released.Start(t, func(ctx context.Context, listener net.Listener) error {
		return agent.Run(ctx, agent.Options{
			Gate: parseGate(dir, keptGate), Logger: log, Listener: listener, Link: make(released.Link, 1), LAN: unplugged{}, Clock: now,
			Cameras: map[string]drivers.Camera{"in": in, "out": make(gatetest.Camera, 1)}, Boards: map[string]drivers.Board{"board": board},
		})
	})
	return server, <-in
}

func rightTime() (time.Time, bool) { return time.Now(), true }

// writeIdentities enrolls the gate, for a day that is long over, and also gives it a certificate of the lot's own.
func writeIdentities(t *testing.T, dir string) {
	authority := released.Must(pki.ParseAuthority(released.Must(pki.NewAuthority("fixtures"))))
	office := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var application enrollment.Application
		released.Check(json.NewDecoder(r.Body).Decode(&application))
		terms := pki.Terms{Identity: pki.Identity{Role: pki.Gate, Lot: "central", Name: "north"}, Life: 24 * time.Hour}
		issued := released.Must(authority.Issue(terms, released.Must(pki.ParseRequest(application.Request)), released.Written))
		released.Check(json.NewEncoder(w).Encode(enrollment.Papers{
			Cloud: "cloud.invalid:8443", Broker: "tls://cloud.invalid:8883", Revoked: string(released.Must(authority.Revoke(pki.KeyOf(authority.Certificate)))),
			Authority: pki.EncodeCertificate(authority.Certificate), Certificate: pki.EncodeCertificate(issued),
		}))
	}))
	office.TLS = &tls.Config{Certificates: []tls.Certificate{*released.Must(authority.Own(pki.Identity{Role: pki.Cloud}, nil, time.Now).Serve(nil))}}
	office.StartTLS()
	defer office.Close()
	token := enrollment.Token{Cloud: office.Listener.Addr().String(), Authority: pki.KeyOf(authority.Certificate), Gate: "north", Secret: "once"}
	released.Must(agent.Enroll(t.Context(), parseGate(dir, keptEnrolled), token.Text()))

	own := released.Must(lotauthority.Create(filepath.Join(dir, "authority"), "central"))
	released.Check(own.Add("north", "south", "stolen"))
	released.Write(dir, "data/"+lotauthority.RevokedFile, released.Must(os.ReadFile(released.Must(own.Revoke("stolen")))))
}

func readIdentities(into released.Answers, dir string) {
	enrolled := released.Must(identity.Load(parseGate(dir, keptEnrolled)))
	into["enrolled"] = []any{enrolled.String(), pki.KeyOf(enrolled.Certificate), enrolled.Papers.Cloud, enrolled.Papers.Broker, enrolled.Papers.Revoked}
	circle := identity.NewCircle(parseGate(dir, keptGate))
	released.Check(circle.Refresh("central"))
	into["revoked"] = circle.Revoked()

	own := released.Must(lotauthority.Open(filepath.Join(dir, "authority")))
	released.Check(own.Add("east"))
	released.Must(own.Revoke("south"))
	added, _, err := pki.ParseCredential(string(released.Must(os.ReadFile(own.IdentityFile("east")))))
	released.Check(err)
	into["the lot's authority"] = pki.KeyOf(added.Authority)
}

func withStore(dir string, work func(*store.Store)) {
	stored := released.Must(store.Open(filepath.Join(dir, "data"), "north"))
	work(stored)
	released.Check(stored.Close())
}

func openDesk(dir string) *paycodes.Desk {
	return paycodes.Open(filepath.Join(dir, "data"), "north", func() pki.Fingerprint { return "" }, discard)
}

func writeGate(t *testing.T, dir string) (metrics released.Surface) {
	story := released.NewStory(fact.Key("key"))
	withStore(dir, func(s *store.Store) {
		seen := wire.Position{}.Next(story.Facts[0].ID)
		released.Check(s.Commit(store.Batch{
			Facts: story.Facts, Cloud: &seen, Neighbour: &store.Neighbour{Gate: "south", Position: seen}, LotFile: &store.LotFile{Text: story.Lot.Text},
			Aside: []store.Aside{{At: released.Written, Why: "it has no id", Record: []byte("{}")}},
		}))
		s.Confirm(10)
		released.Check(s.Commit(store.Batch{Aging: &store.Aging{Calendar: retention.Calendar{}.Advance(time.Hour, 20)}}))
	})
	notes := gateNotes{Stay: story.Stays[0], Routes: []string{"/stays", "/stays?plate=AGAIN1", "/validations", "/shifts", "/shifts/" + story.Facts[1].ID.String()}}
	notes.Code = writePayCodes(t, dir, notes.Stay)

	gate, camera := runKept(t, dir, discard, rightTime)
	camera.Read(drivers.Read{Text: "PIC1", Confidence: 1, Picture: []byte("\xff\xd8\xff\xe0 a picture \xff\xd9")})
	time.Sleep(2 * time.Minute)
	pictured := released.Decode[struct{ Stays []struct{ ID string } }](gate.Get("/api/v1/stays?plate=PIC1"))
	notes.Picture, metrics = "/api/v1/stays/"+pictured.Stays[0].ID+"/pictures/entry", released.Metrics(gate.Get("/metrics"))
	gate.Stop()
	released.Check(agent.Backup(t.Context(), parseGate(dir, keptGate), filepath.Join(dir, "backup.zip")))

	// A gate that dies leaves an erasure half done, and facts that its store would not take.
	withStore(dir, func(s *store.Store) {
		released.Check(s.Commit(store.Batch{Facts: []fact.Fact{gatetest.Visit{}.Fact(released.Written, fact.Erased{Erasure: ids.New(), Stays: []uuid.UUID{ids.New()}})}}))
		released.Check(s.Bequeath([]fact.Fact{gatetest.NewVisit("HELD1").Fact(released.Written, fact.Entered{Lane: "in", Tariff: story.Lot.Hash, Currency: "CNY"})}))
	})
	released.Write(dir, "notes.json", released.Must(json.Marshal(notes)))
	return metrics
}

func writePayCodes(t *testing.T, dir string, stay uuid.UUID) paycode.Code {
	desk, key := openDesk(dir), paycode.KeyOf([]byte("secret"), "central", "north", "")
	desk.Take(wire.Key{Sealed: released.Must(handover.Seal(desk.Ask(true).PublicKey, wire.KeyPurpose("north"), key[:]))})
	ticket := paycode.Ticket{Gate: "north", Stay: stay, Amount: 500, Currency: "CNY", Paid: 100}
	desk.Show("central", "out", ticket)
	ctx, stop := context.WithCancel(t.Context())
	go desk.Run(ctx)
	synctest.Wait()
	stop()
	synctest.Wait()
	return key.Code(ticket)
}

func emptyBuckets(path string) (names []string) {
	db := released.Must(bolt.Open(path, 0o600, &bolt.Options{ReadOnly: true}))
	defer db.Close()
	released.Check(db.View(func(tx *bolt.Tx) error {
		return tx.ForEach(func(name []byte, bucket *bolt.Bucket) error {
			if first, _ := bucket.Cursor().First(); first == nil {
				names = append(names, string(name))
			}
			return nil
		})
	}))
	return names
}

func readGate(t *testing.T, into released.Answers, dir string) {
	notes := released.ReadJSON[gateNotes](dir, "notes.json")
	into["pay code"] = openDesk(dir).Check("out", paycode.Ticket{Gate: "north", Stay: notes.Stay}, notes.Code).Ticket
	into["store"] = readStore(dir)

	// With a dead clock, the gap runs from what one small file says to what another does.
	gate, _ := runKept(t, dir, discard, func() (time.Time, bool) { return time.Unix(0, 0), false })
	gate.Stop()
	withStore(dir, func(s *store.Store) {
		for _, f := range released.Must(s.Tail(10)) {
			if gap, is := f.Body.(fact.Gap); is && gap.From.After(released.Written) {
				into["gap"] = []any{gap.From, gap.Until, gap.Clean}
			}
		}
	})
	gate, _ = runKept(t, dir, discard, rightTime)
	into["picture"] = gate.Get(notes.Picture)
	gate.Stop()

	restored := t.TempDir()
	released.Check(os.CopyFS(filepath.Join(restored, "authority"), os.DirFS(filepath.Join(dir, "authority"))))
	into["backup taken"] = released.Must(agent.Restore(parseGate(restored, keptGate), agent.RestoreOptions{Path: filepath.Join(dir, "backup.zip")})).Taken
	into["restored store"], into["restored identity"] = readStore(restored), pki.KeyOf(released.Must(identity.Load(parseGate(restored, keptEnrolled))).Certificate)
	gate, _ = runKept(t, restored, discard, rightTime)
	gate.Ask(into, notes.Routes)
	status := released.Decode[wire.GateStatus](gate.Get("/api/v1/status"))
	into["inside, occupied, free and passes"] = []any{status.Inside, status.Occupied, status.Free, status.Passes}
	gate.Stop()

	released.Check(os.Remove(filepath.Join(dir, "data", store.FileName)))
	withStore(dir, func(s *store.Store) { into["copy of the lot file"] = string(released.Must(s.LotFile()).Text) })
}

// readStore would notice a store that was rebuilt, and not opened, by its marks.
func readStore(dir string) (answers released.Answers) {
	withStore(dir, func(s *store.Store) {
		records, end, err := s.After(wire.Position{}, 1<<30)
		released.Check(errors.Join(err, s.Damage()))
		sum := sha256.New()
		for _, record := range records {
			sum.Write(record)
		}
		reason, _, err := s.Blocked("BAN1", released.Opened)
		released.Check(err)
		tally := s.Tally()
		answers = released.Answers{
			"feed": []any{len(records), end, fmt.Sprintf("%x", sum.Sum(nil))}, "marks": tally.Marks, "rebuilt": tally.Rebuild != store.Rebuild{},
			"inside": tally.Inside, "passes": tally.Passes, "lot file": string(released.Must(s.LotFile()).Text), "blocked": reason,
			"neighbour": released.Must(s.NeighbourPosition("south")), "calendar": released.Must(s.Calendar()),
			"station's payment": released.Must(s.PaidBy("station:hall:1")), "hold": released.Must(s.LastHold("out")).Body,
			"unwiped": len(released.Must(s.Unwiped(10))), "unsettled": released.Must(s.Unsettled(released.Opened, uuid.Nil, 10)),
			"latest stay": released.Must(s.Latest("AGAIN1")), "booked": len(released.Must(s.Bays("BAY1", released.Written))),
		}
	})
	return answers
}

var firstFormat = regexp.MustCompile(`"format": ?\d`)

// The store and backups have tests of their own.
func TestALaterFormatBesideTheStoreIsRefused(t *testing.T) {
	t.Parallel()
	dir, files := released.Copy(t, "gate"), []string{identity.FileName, paycodes.FileName, "clock", "alive"}
	for _, name := range files {
		released.Write(dir, "data/"+name, firstFormat.ReplaceAll(released.Read(dir, "data/"+name), []byte(`"format":99`)))
	}
	var log bytes.Buffer
	released.At(t, released.Opened, func(t *testing.T) {
		gate, _ := runKept(t, dir, slog.New(slog.NewTextHandler(&log, nil)), rightTime)
		gate.Stop()
	})
	_, err := identity.Load(parseGate(dir, keptEnrolled))
	said := strings.Split(fmt.Sprint(&log, err), "\n")
	for _, name := range files {
		if !slices.ContainsFunc(said, regexp.MustCompile(`/`+name+`\b.*format 99.*install a later boomgate"?$`).MatchString) {
			t.Errorf("nothing says that %s is from a later release:\n%s", name, strings.Join(said, "\n"))
		}
	}
}
