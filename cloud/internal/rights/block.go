package rights

import (
	"io"
	"time"

	"github.com/boomgate/boomgate/cloud/internal/sheet"
	"github.com/boomgate/boomgate/internal/parking/pass"
	"github.com/boomgate/boomgate/internal/parking/plate"
)

// Block is a plate that may not enter.
type Block struct {
	Plate  plate.Plate `json:"plate"`
	Reason string      `json:"reason,omitempty"`
	// Until is when it may again: pass.Forever for good, and zero for a plate that is not on the list.
	Until time.Time `json:"until,omitzero"`
}

func (b Block) Same(other Block) bool {
	return b.Plate == other.Plate && b.Reason == other.Reason && b.Until.Equal(other.Until)
}

func (b Block) Status(now time.Time) Status {
	if b.Until.After(now) {
		return Active
	}
	return Ended
}

var blockColumns = []sheet.Column{
	plateColumn,
	{Name: "reason", Aliases: []string{"note", "notes", "comment", "原因", "备注"}},
	{Name: "until", Aliases: []string{"blocked until", "valid until", "end date", "expires", "expiry", "结束日期", "到期日期", "截止日期"}},
}

func ExportBlocks(to io.Writer, blocks []Block, zone *time.Location) error {
	w := sheet.NewWriter(to, namesOf(blockColumns)...)
	for _, b := range blocks {
		w.Row(sheet.Text(string(b.Plate)), sheet.Text(b.Reason), edgeValue(ShownUntil(b.Until, zone), dayEnds))
	}
	return w.Flush()
}

// PlanBlocks merges a file into a lot's blocklist.
func PlanBlocks(file File, blocks []Block, now time.Time) (*Plan, error) {
	table, rows, err := file.read(blockColumns)
	if err != nil {
		return nil, err
	}
	listed := map[plate.Plate]Block{}
	for _, b := range blocks {
		listed[b.Plate] = b
	}
	plan, first := newPlan(table), firstRows[Block]{}
	for _, row := range rows {
		one := row.plate()
		old, known := listed[one]
		next := old
		if !known {
			next = Block{Plate: one, Until: pass.Forever}
		}
		if reason := stated(row, "reason", ParseWords); reason != nil {
			next.Reason = *reason
		}
		if until := row.instant("until", ParseUntil); !until.IsZero() {
			next.Until = until
		}
		if !row.faulty && first.admit(plan, row.Row, []plate.Plate{one}, next, Block.Same) {
			plan.count(Step{Block: &next}, known, next.Same(old))
			if !table.Has("until") && next.Status(now) == Ended {
				plan.note(row.Row, "the block of %s has ended, and stays so: to block it again, add an until column", one)
			}
		}
	}
	return plan.finish(table, rows)
}
