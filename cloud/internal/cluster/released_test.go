package cluster

import (
	"fmt"
	"testing"

	"github.com/boomgate/boomgate/internal/released"
)

// An upgrade with no migration may replace replicas one by one, so those of two releases must lock and share alike.
func TestReleasedReplicas(t *testing.T) {
	s := released.Surface{"channel": channel, "key of the turn 'migrations'": fmt.Sprint(turnKey("migrations"))}
	for name, key := range map[string]lock{
		"door": doorLock, "lead": leadLock, "number": numberLock, "link": linkLock, "secrets": secretsLock, "writers": WritersLock,
	} {
		s["lock "+name] = fmt.Sprintf("%#x", key)
	}
	for _, topic := range []Topic{
		FeedGrown, LotFileSet, LotChanged, GatesChanged, DeliveryOwed, CallsFailing, CarWaiting, StayPaid, OrderStirred, rollChanged, newsMissed,
	} {
		s["news "+string(topic)] = ""
	}
	var owners []int
	for n := range 16 {
		owners = append(owners, ownerAmong(t, fmt.Sprint("lot-", n), 1, 2, 3))
	}
	s["owners of lot-0 to lot-15 among three"] = fmt.Sprint(owners)
	released.Promise(t, "replicas", s)
}
