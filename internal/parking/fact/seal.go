package fact

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"

	"github.com/google/uuid"
)

// Key is the cloud's secret. With it the cloud knows its own facts when a gate
// hands them back, as gates do after the cloud is restored from a backup.
type Key []byte

// idPrefix is the part of a reserved id that keeps its time and some of its chance. The other 48 bits follow from it.
const idPrefix = 10

// Reserve turns a new id into one that only a sealed fact may have. A store keeps the first fact
// that it meets with an id, so a gate could otherwise shut a payment out of a restored cloud.
func (k Key) Reserve(id uuid.UUID) uuid.UUID {
	copy(id[idPrefix:], k.sum("id %x", id[:idPrefix]))
	return id
}

// Seal returns the fact with the cloud's mark on it.
func (k Key) Seal(f Fact) (Fact, error) {
	f.seal, f.Personal.Mark = k.mark(f), k.markOfCars(f)
	return f.encode()
}

// Check refuses a fact that only the cloud may write, unless the cloud wrote it.
func (k Key) Check(f Fact) error {
	var what string
	switch body := f.Body.(type) {
	case Paid:
		if body.Method == Online {
			what = "an online payment"
		}
	case Pass, Booked, Blocked, Rebilled, Refunded, Disowned, Erased:
		what = "a fact of the kind " + string(body.Kind())
	}
	if what == "" && k.Reserve(f.ID) == f.ID {
		what = "a fact with an id of the cloud's"
	}
	if what != "" && !hmac.Equal(f.seal, k.mark(f)) {
		return fmt.Errorf("it is %s without this cloud's seal", what)
	}
	if wanted := k.markOfCars(f); wanted != "" && !hmac.Equal([]byte(f.Personal.Mark), []byte(wanted)) {
		return errors.New("its plates or its holder are not those that this cloud sealed")
	}
	return nil
}

func (k Key) mark(f Fact) []byte {
	return k.sum("%s %q %s %d %q %q %s", f.ID, f.Lot, f.Stay, f.At.UnixNano(), f.Gate, f.Body.Kind(), f.body)
}

// markOfCars ties a pass, a booked bay or a block to the cars that it is for. It is empty for other facts, and for one that has been blanked.
func (k Key) markOfCars(f Fact) string {
	kind, p := f.Body.Kind(), f.Personal
	if kind != KindPass && kind != KindBooked && kind != KindBlocked || p.Plate == "" && p.Holder == "" && len(p.Plates) == 0 {
		return ""
	}
	return hex.EncodeToString(k.sum("cars %s %q %q %q", f.ID, p.Plate, p.Plates, p.Holder)[:16])
}

func (k Key) sum(format string, values ...any) []byte {
	mac := hmac.New(sha256.New, k)
	fmt.Fprintf(mac, format, values...)
	return mac.Sum(nil)
}
