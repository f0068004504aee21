package identity

import (
	"context"
	"crypto/tls"
	"errors"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/internal/enrollment"
	"github.com/boomgate/boomgate/internal/parking/alarm"
	"github.com/boomgate/boomgate/internal/pki"
	"github.com/boomgate/boomgate/internal/web"
)

const day = 24 * time.Hour

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("got %v, want an error with %q", err, text)
	}
}

func newGate(t *testing.T) *config.Gate {
	return &config.Gate{ID: "north", DataDir: t.TempDir(), Cloud: &config.Uplink{}}
}

var authority = must(pki.ParseAuthority(must(pki.NewAuthority("test"))))

func papersFor(key pki.PublicKey, now time.Time) enrollment.Papers {
	issued := must(authority.Issue(pki.Terms{Identity: pki.Identity{Role: pki.Gate, Lot: "central", Name: "north"}, Life: 90 * day}, key, now))
	return enrollment.Papers{
		Cloud: "cloud.invalid:8884", Broker: "tls://cloud.invalid:8883",
		Authority: pki.EncodeCertificate(authority.Certificate), Certificate: pki.EncodeCertificate(issued),
	}
}

func enrollAt(t *testing.T, gate *config.Gate, now time.Time) *Enrolled {
	key := must(pki.NewKey())
	e := must(enrolled(gate, papersFor(must(pki.ParseRequest(must(pki.NewRequest(key)))), now), key))
	if err := e.save(gate.DataDir); err != nil {
		t.Fatal(err)
	}
	return e
}

func TestALostAnswerIsAskedForAgainWithTheSameKey(t *testing.T) {
	keys := make(chan pki.Fingerprint, 2)
	cloud := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		application, _ := web.ReadJSON[enrollment.Application](w, r)
		key := must(pki.ParseRequest(application.Request))
		if keys <- key.Fingerprint; len(keys) == 1 {
			panic(http.ErrAbortHandler)
		}
		web.JSON(w, papersFor(key, time.Now()))
	}))
	cloud.TLS = &tls.Config{Certificates: []tls.Certificate{*must(authority.Own(pki.Identity{Role: pki.Cloud}, nil, time.Now).Serve(nil))}}
	cloud.StartTLS()
	defer cloud.Close()
	token := enrollment.Token{Cloud: cloud.Listener.Addr().String(), Authority: pki.KeyOf(authority.Certificate), Gate: "north", Secret: "s"}.Text()

	gate, owner := newGate(t), os.Geteuid()
	if owner == 0 {
		owner = 4242
	}
	if err := os.Chown(gate.DataDir, owner, -1); err != nil {
		t.Fatal(err)
	}
	before := enrollAt(t, gate, time.Now())
	_, err := Enroll(t.Context(), gate, token)
	wantError(t, err, "can be tried again")
	if !must(Load(gate)).Key.Equal(before.Key) {
		t.Error("a failure cost the gate the identity that it had")
	}

	must(Enroll(t.Context(), gate, token))
	if first, second := <-keys, <-keys; first != second || second != pki.KeyOf(must(Load(gate)).Certificate) {
		t.Error("the second attempt had another key")
	}
	files := must(os.ReadDir(gate.DataDir))
	if info := must(files[0].Info()); len(files) != 1 || info.Mode() != 0o600 || int(info.Sys().(*syscall.Stat_t).Uid) != owner {
		t.Errorf("the directory holds %v, and the first is %+v", files, info)
	}

	for cause, unfit := range map[string]*config.Gate{
		`for gate "north"`: {ID: "south", Cloud: &config.Uplink{}},
		"no [cloud] table": {ID: "north"},
		"would go unused":  {ID: "north", Cloud: &config.Uplink{Broker: config.Broker{URL: "tcp://127.0.0.1:1883"}}},
	} {
		_, err := Enroll(t.Context(), unfit, token)
		wantError(t, err, cause)
	}
}

func TestTheGateFileOutranksEnrollment(t *testing.T) {
	gate := newGate(t)
	_, _, err := Access(gate)
	wantError(t, err, "boomgate enroll")
	enrollAt(t, gate, time.Now())
	for named, want := range map[string]struct {
		url          string
		certificates int
	}{"": {"tls://cloud.invalid:8883", 1}, "tls://near:1": {"tls://near:1", 1}, "tcp://near:1": {"tcp://near:1", 0}} {
		gate.Cloud.URL = named
		if access, _, err := Access(gate); err != nil || access.URL != want.url || len(access.TLS.Certificates) != want.certificates {
			t.Errorf("with the broker %q: %+v, %v", named, access, err)
		}
	}
	gate.Cloud.URL, gate.ID = "", "south"
	_, _, err = Access(gate)
	wantError(t, err, "is for the gate north of lot central, and this is gate south; enroll again")
}

// watched is a running keeper, whose cloud renews as the real one does unless it has trouble.
type watched struct {
	*Keeper
	t       *testing.T
	mu      sync.Mutex
	trouble error
	asked   int
}

func watch(t *testing.T, gate *config.Gate, cloudAhead time.Duration) *watched {
	w := &watched{t: t, Keeper: NewKeeper(gate, alarm.NewSet(func(alarm.Alarm, bool) {}), slog.New(slog.DiscardHandler))}
	w.renew = func(_ context.Context, _ string, held pki.Credential) (enrollment.Papers, error) {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.asked++
		now, papers := time.Now().Add(cloudAhead), must(Load(gate)).Papers
		if !pki.Fresh(held.Certificate, now) {
			papers = papersFor(must(pki.PublicKeyOf(held.Certificate)), now)
		}
		return papers, w.trouble
	}
	go w.Run(t.Context())
	return w
}

// after lets time pass while the cloud has a trouble or none, and checks the alarm.
func (w *watched) after(d time.Duration, trouble error, want alarm.Severity) (asked int) {
	w.t.Helper()
	w.mu.Lock()
	w.trouble, w.asked = trouble, 0
	w.mu.Unlock()
	time.Sleep(d)
	synctest.Wait()
	if alarms := w.alarms.List(); (len(alarms) > 0) != (want != "") || want != "" && alarms[0].Severity != want {
		w.t.Fatalf("after %v with %v, the alarms are %v", d, trouble, alarms)
	}
	return w.asked
}

func TestTheKeeperRenewsWhateverTheBoothsClockSays(t *testing.T) {
	for _, cloudAhead := range []time.Duration{0, 10000 * day, -9000 * day} {
		synctest.Test(t, func(t *testing.T) {
			gate := newGate(t)
			first := enrollAt(t, gate, time.Now().Add(cloudAhead-44*day))
			w := watch(t, gate, cloudAhead)
			if asked := w.after(12*time.Hour, nil, ""); asked > 13 || !must(Load(gate)).Certificate.Equal(first.Certificate) {
				t.Errorf("it asked %d times, or renewed early", asked)
			}
			w.after(14*time.Hour, nil, "")
			if held := must(Load(gate)); !held.Key.Equal(first.Key) || !held.Certificate.NotAfter.After(first.Certificate.NotAfter) {
				t.Error("it did not renew")
			}
		})
	}
}

func TestAnAlarmStandsWhileRenewalKeepsFailing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		gate, away := newGate(t), errors.New("no route")
		w := watch(t, gate, 0)
		if w.after(time.Hour, nil, "") != 0 {
			t.Error("a gate that is not enrolled asked")
		}
		enrollAt(t, gate, time.Now())
		must(w.Access())
		w.after(5*time.Hour, away, "")
		w.after(2*time.Hour, away, alarm.Warning)
		w.after(2*time.Minute, nil, "")

		// The broker has cut the gate off, so its link tries again.
		w.after(10*time.Minute, nil, "")
		w.after(0, enrollment.ErrRefused, "")
		must(w.Access())
		w.after(0, enrollment.ErrRefused, alarm.Critical)
		w.after(time.Hour+time.Millisecond, enrollment.ErrRefused, alarm.Critical)
		w.after(0, nil, alarm.Critical)
		enrollAt(t, gate, time.Now())
		must(w.Access())
		w.after(0, nil, "")

		if err := os.WriteFile(filepath.Join(gate.DataDir, FileName), []byte("{"), 0o600); err != nil {
			t.Fatal(err)
		}
		w.after(2*time.Hour, nil, alarm.Critical)
	})
}

func TestARenewalDoesNotUndoAnEnrollment(t *testing.T) {
	gate := newGate(t)
	enrollAt(t, gate, time.Now().Add(-50*day))
	var latest *Enrolled
	k := NewKeeper(gate, nil, slog.New(slog.DiscardHandler))
	k.renew = func(_ context.Context, _ string, held pki.Credential) (enrollment.Papers, error) {
		latest = enrollAt(t, gate, time.Now())
		return papersFor(must(pki.PublicKeyOf(held.Certificate)), time.Now()), nil
	}
	must(k.refresh(t.Context()))
	if !must(Load(gate)).Key.Equal(latest.Key) {
		t.Error("the former key came back")
	}
}
