package identity

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/internal/enrollment"
	"github.com/boomgate/boomgate/internal/parking/alarm"
	"github.com/boomgate/boomgate/internal/pki"
	"github.com/boomgate/boomgate/internal/wake"
	"github.com/boomgate/boomgate/sync/mqttlink"
)

const (
	// The gate asks by the hour and the cloud says when renewal is due, so the booth's clock has no part in it.
	askEvery = time.Hour
	// A gate with neighbours asks more often, since the answer says which of them are revoked.
	askEveryOnLAN = 5 * time.Minute
	// A gate whose connections keep failing asks sooner, since its certificate may be why.
	firstRetry, longestRetry = time.Second, time.Minute
	// alarmAfter is half of what remains of the shortest-lived certificate when its renewal falls due.
	alarmAfter = 6 * time.Hour
)

// Keeper renews a gate's certificate.
type Keeper struct {
	gate   *config.Gate
	alarms *alarm.Set
	log    *slog.Logger
	renew  func(context.Context, string, pki.Credential) (enrollment.Papers, error)

	// connecting rings at each attempt to reach the broker, and enrolled when that is with a new key.
	connecting, enrolled wake.Bell
	key                  atomic.Value
}

func NewKeeper(gate *config.Gate, alarms *alarm.Set, log *slog.Logger) *Keeper {
	return &Keeper{gate: gate, alarms: alarms, log: log, renew: enrollment.Renew, connecting: wake.NewBell(), enrolled: wake.NewBell()}
}

// Access is for the link. It reads the files each time, so a running gate takes up an enrollment.
func (k *Keeper) Access() (mqttlink.Access, error) {
	access, e, err := Access(k.gate)
	if e != nil {
		if key := pki.KeyOf(e.Certificate); k.key.Swap(key) != key {
			k.enrolled.Ring()
		} else {
			k.connecting.Ring()
		}
	}
	return access, err
}

// Fingerprint reads which key the gate is enrolled with. It is empty for a gate with no certificate that it can use.
func (k *Keeper) Fingerprint() pki.Fingerprint {
	if e, _ := Load(k.gate); e != nil { // Run raises the alarm.
		return pki.KeyOf(e.Certificate)
	}
	return ""
}

// Run works until ctx ends.
func (k *Keeper) Run(ctx context.Context) {
	lastGood, pause := time.Now(), firstRetry
	for {
		held, err := k.refresh(ctx)
		if ctx.Err() != nil {
			return
		}
		if err == nil {
			lastGood = time.Now()
		}
		k.judge(held, err, time.Since(lastGood))
		began := time.Now()
		if !k.rest(ctx, pause, err == nil) {
			return
		}
		if pause = min(2*pause, longestRetry); time.Since(began) > 2*longestRetry {
			pause = firstRetry
		}
	}
}

// rest waits out a pause and then, if all is well, until there is cause to ask again. A new key ends either wait.
func (k *Keeper) rest(ctx context.Context, pause time.Duration, well bool) (goOn bool) {
	var connecting wake.Bell
	every := askEvery
	if k.gate.LAN != nil {
		every = askEveryOnLAN
	}
	for wait := pause; ; wait, connecting, well = every, k.connecting, false {
		select {
		case <-time.After(wait):
			if well {
				continue
			}
		case <-connecting:
		case <-k.enrolled:
		case <-ctx.Done():
			return false
		}
		return true
	}
}

// refresh stores the papers that the cloud says the gate should hold. It returns those that it held before.
func (k *Keeper) refresh(ctx context.Context) (*Enrolled, error) {
	held, err := Load(k.gate)
	if held == nil {
		return nil, err
	}
	papers, err := k.renew(ctx, held.Papers.Cloud, held.Credential)
	if err != nil || papers == held.Papers {
		return held, err
	}
	next, err := enrolled(k.gate, papers, held.Key)
	if err != nil {
		return held, err
	}
	return held, exclusively(k.gate.DataDir, func() error {
		if now, err := Load(k.gate); now == nil || !now.Key.Equal(held.Key) {
			return err
		}
		if err := next.save(k.gate.DataDir); err != nil {
			return err
		}
		k.log.Info("renewed the gate's certificate", "until", next.Certificate.NotAfter, "broker", papers.Broker)
		return nil
	})
}

func (k *Keeper) judge(held *Enrolled, err error, failingFor time.Duration) {
	raise := func(severity alarm.Severity, format string, values ...any) {
		k.alarms.Raise(alarm.Alarm{Code: alarm.Certificate, Severity: severity, Text: fmt.Sprintf(format, values...)})
	}
	switch {
	case err == nil:
		k.alarms.Clear(alarm.Certificate, "")
	case held == nil:
		raise(alarm.Critical, "This gate's certificate cannot be used (%v).", err)
	case errors.Is(err, enrollment.ErrRefused):
		raise(alarm.Critical, "This gate must be enrolled again (%v).", err)
	// The clock is asked too, for a gate that never runs long enough to count the hours.
	case failingFor >= alarmAfter || time.Since(pki.Due(held.Certificate)) >= alarmAfter:
		raise(alarm.Warning, "This gate's certificate, which ends on %s, cannot be renewed at %s. \"boomgate doctor\" says why.",
			held.Certificate.NotAfter.Format(time.DateOnly), held.Papers.Cloud)
	default:
		k.log.Debug("cannot ask about the gate's certificate", "error", err)
	}
}
