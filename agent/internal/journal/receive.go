package journal

import (
	"fmt"
	"time"

	"github.com/boomgate/boomgate/agent/internal/store"
	"github.com/boomgate/boomgate/internal/parking/alarm"
	"github.com/boomgate/boomgate/sync/wire"
)

// Sift sorts another store's records into the facts that are new here and the records that cannot be used.
func (j *Journal) Sift(records []wire.Record, lot string) (batch store.Batch, err error) {
	batch, err = j.Store.Unknown(records, lot)
	batch.Received = true
	return batch, err
}

// Borrow writes what another store has sent. If that fails it will be sent again, but a paid car must not wait for the disk.
func (j *Journal) Borrow(batch store.Batch) error {
	err := j.Write(batch)
	if err != nil {
		j.Hold(batch.Facts, MaxBorrowed)
	}
	return err
}

// ReviewAsides has an alarm stand for a while after a record was set aside.
func (j *Journal) ReviewAsides() {
	marks := j.Store.Tally().Marks
	j.Alarms.Set(time.Since(marks.SetAside) < alarm.SetAsideStands, alarm.Alarm{Code: alarm.SetAside, Severity: alarm.Warning,
		Text: fmt.Sprintf("A record from the cloud or another gate could not be used and was set aside (%.200s). Tell support.", marks.Why)})
}
