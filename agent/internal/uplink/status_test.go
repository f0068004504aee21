package uplink_test

import (
	"strings"
	"testing"
	"time"
)

func TestAnIdleGatePublishesItsClockSeldomUnlessItIsSet(t *testing.T) {
	connected(t, false, func(t *testing.T, b *broker) {
		expect := func(after time.Duration, published time.Time) {
			t.Helper()
			time.Sleep(after)
			if _, status := b.heard(); !status.Time.Equal(published) {
				t.Fatalf("the status is of %v, want %v", status.Time, published)
			}
		}
		began := time.Now()
		expect(5*time.Minute-time.Second, began)
		expect(time.Second, began.Add(5*time.Minute))
		b.Skip(time.Hour)
		expect(time.Second, began.Add(65*time.Minute+250*time.Millisecond))
		if will := string(b.session.Will().Payload); strings.Contains(will, `"time"`) {
			t.Errorf("the will, which is sent at any later time, is %s", will)
		}
	})
}
