package fact

import (
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
)

// Key is the cloud's secret. With it the cloud knows its own facts when a gate
// hands them back, as gates do after the cloud is restored from a backup.
type Key []byte

// Seal returns the fact with the cloud's mark on it.
func (k Key) Seal(f Fact) (Fact, error) {
	f.seal = k.mark(f)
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
	case Pass, Blocked, Rebilled, Refunded:
		what = "a fact of the kind " + string(body.Kind())
	}
	if what != "" && !hmac.Equal(f.seal, k.mark(f)) {
		return fmt.Errorf("it is %s without this cloud's seal", what)
	}
	return nil
}

func (k Key) mark(f Fact) []byte {
	mac := hmac.New(sha256.New, k)
	fmt.Fprintf(mac, "%s %q %s %d %q %q %s", f.ID, f.Lot, f.Stay, f.At.UnixNano(), f.Gate, f.Body.Kind(), f.body)
	return mac.Sum(nil)
}
