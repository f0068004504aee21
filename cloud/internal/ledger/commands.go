package ledger

import (
	"context"
	"database/sql"
	"fmt"
	"time"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/internal/ids"
	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/sync/wire"
)

const (
	// CommandLife is how long a command may be obeyed for.
	CommandLife = 5 * time.Second
	// CommandWait is how long its answer is waited for, which leaves a gate time for its commit and pulse.
	CommandWait = CommandLife + 3*time.Second
)

// These outcomes are the cloud's, beside those that a gate reports.
const (
	Pending wire.Outcome = "pending"
	// Offline is a command that was never sent.
	Offline wire.Outcome = "offline"
	// Recorded is an opening whose fact has come, but no word of how its pulse went.
	Recorded wire.Outcome = "recorded"
)

// RemoteCommand is something asked of a lane from afar.
type RemoteCommand struct {
	ID        uuid.UUID    `json:"id"`
	Key       string       `json:"key" doc:"For paging"`
	Lot       string       `json:"lot"`
	Gate      string       `json:"gate"`
	Lane      string       `json:"lane"`
	Action    wire.Action  `json:"action" enum:"open,acknowledge"`
	Author    string       `json:"author"`
	Reason    string       `json:"reason"`
	At        time.Time    `json:"at"`
	ExpiresAt time.Time    `json:"expires_at"`
	Outcome   wire.Outcome `json:"outcome" enum:"pending,opened,acknowledged,recorded,failed,stale,expired,refused,offline,unknown"`
	Detail    string       `json:"detail,omitempty" doc:"The gate's own words on a failure or refusal"`
	Fact      string       `json:"fact,omitempty" doc:"The id of the opening's fact, once that has reached the cloud"`
}

const selectCommands = `SELECT id, key, lot, gate, lane, action, author, reason, at, expires_at, outcome, detail, fact FROM commands`

// scanCommand works out the outcome where no answer is stored, so that a cloud that died while waiting has nothing to mend.
func (l *Ledger) scanCommand(rows *sql.Rows) (c RemoteCommand, err error) {
	err = rows.Scan(&c.ID, &c.Key, &c.Lot, &c.Gate, &c.Lane, &c.Action, &c.Author, &c.Reason,
		instant{&c.At}, instant{&c.ExpiresAt}, &c.Outcome, &c.Detail, &c.Fact)
	switch {
	case c.Outcome != "" && c.Outcome != wire.Unknown:
	case c.Fact != "":
		c.Outcome, c.Detail = Recorded, ""
	case c.Outcome == "" && l.now().Sub(c.At) < CommandWait:
		c.Outcome = Pending
	default:
		c.Outcome = wire.Unknown
	}
	return c, err
}

// AddCommand stores a command. It reports false for a repeat, which must not be sent.
func (l *Ledger) AddCommand(ctx context.Context, c RemoteCommand) (added bool, err error) {
	return writeFor(ctx, l, func(t *tx) (bool, error) {
		now := t.now()
		added, err := t.change(`INSERT INTO commands VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, '', '', '') ON CONFLICT DO NOTHING`,
			c.Lot, c.ID.String(), ids.New().String(), c.Gate, c.Lane, string(c.Action), label(c.Author), prose(c.Reason), nanos(now), nanos(now.Add(CommandLife)))
		if added || err != nil {
			return added, err
		}
		first, err := l.command(t.ctx, t, c.Lot, c.ID)
		if err == nil && (first.Gate != c.Gate || first.Lane != c.Lane || first.Action != c.Action) {
			err = conflict(fmt.Errorf("id: %s is already that of another command, for lane %q of gate %q", c.ID, first.Lane, first.Gate))
		}
		return false, err
	})
}

// SettleCommand stores what became of one of this gate's commands. Only "unknown" is ever replaced.
func (l *Ledger) SettleCommand(ctx context.Context, gate Gate, done wire.Done) error {
	return l.write(ctx, func(t *tx) error {
		return t.exec(`UPDATE commands SET outcome = $4, detail = $5 WHERE lot = $1 AND id = $2 AND gate = $3 AND outcome IN ('', 'unknown')`,
			gate.Lot, done.Command.String(), gate.ID, string(done.Outcome), prose(done.Detail))
	})
}

// CommandOf returns the command that a fact is the opening for, or the nil id.
func CommandOf(f fact.Fact) uuid.UUID {
	switch body := f.Body.(type) {
	case fact.Opened:
		return body.Command
	case fact.Exited:
		return body.Command
	}
	return uuid.Nil
}

// noteOpening ties a command to its fact, on the word of the gate that it was sent to.
func (t *tx) noteOpening(lot *heldLot, f fact.Fact, from string) error {
	id := CommandOf(f)
	if id == uuid.Nil {
		return nil
	}
	return t.exec(`UPDATE commands SET fact = $4 WHERE lot = $1 AND id = $2 AND gate = $3 AND fact = ''`, lot.ID, id.String(), from, f.ID.String())
}

func (l *Ledger) Command(ctx context.Context, lot string, id uuid.UUID) (RemoteCommand, error) {
	return l.command(ctx, l.db, lot, id)
}

func (l *Ledger) command(ctx context.Context, from source, lot string, id uuid.UUID) (RemoteCommand, error) {
	c, err := queryOne(ctx, from, l.scanCommand, selectCommands+` WHERE lot = $1 AND id = $2`, lot, id.String())
	if c == nil {
		return RemoteCommand{}, orNotFound(err, "command", id.String())
	}
	return *c, nil
}

// Commands lists a lot's, from the newest.
func (l *Ledger) Commands(ctx context.Context, lot string, page Page) ([]RemoteCommand, error) {
	return queryAll(ctx, l.db, l.scanCommand, selectCommands+` WHERE lot = $1 AND key < $2 ORDER BY key DESC LIMIT $3`, lot, page.before(), page.Limit)
}
