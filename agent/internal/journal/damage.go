package journal

import (
	"context"
	"fmt"
	"slices"

	"github.com/boomgate/boomgate/agent/internal/store"
	"github.com/boomgate/boomgate/internal/parking/alarm"
)

// Watch raises the alarm for damage as soon as the store knows of any. It returns nil
// when ctx ends, and an error if the store can do no more until the gate starts again.
func (j *Journal) Watch(ctx context.Context) error {
	return j.Store.Watch(ctx, func(damage error) { _ = j.noteDamage(damage) })
}

func (j *Journal) noteRebuild() {
	rebuild := j.Store.Tally().Rebuild
	j.Alarms.Set(rebuild != store.Rebuild{}, alarm.Alarm{Code: alarm.Rebuilt, Severity: alarm.Critical, Text: fmt.Sprintf(
		"This gate's records were damaged and have been rebuilt, so some may be missing (%s; %d facts were saved). Tell support, and acknowledge this at the booth.",
		rebuild.Why, rebuild.Saved)})
}

// bequeath reports whether the held facts are safe, though the store has not taken them. A small file may fit where a commit does not.
func (j *Journal) bequeath() bool {
	j.mu.Lock()
	held := slices.Clip(j.held.facts)
	j.mu.Unlock()
	return j.Store.Bequeath(held) == nil
}
