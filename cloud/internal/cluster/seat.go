package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/cespare/xxhash/v2"
	"github.com/jackc/pgx/v5"
)

const (
	callEvery = time.Second
	// A replica acts on a roll for lease. PostgreSQL ends its session only after silence, which is longer, so
	// one that was paused or cut off has stopped by the time that another takes its place.
	lease   = 5 * time.Second
	silence = 7 * time.Second
)

// lock is the first key of an advisory lock. All that a replica claims is such a lock, and goes with its session.
type lock int32

const (
	// doorLock is shared by all, or held by a sole cloud.
	doorLock lock = 0x426f6f00 + iota
	leadLock
	// The second key of these two is the replica's number.
	numberLock
	linkLock
	// The second key of this one is a digest of the replica's secrets.
	secretsLock
)

// WritersLock is the first key of the advisory lock that each of the ledger's transactions holds.
const WritersLock = 0x426f6f7f

var (
	errSole = errors.New("another boomgate-cloud is using the database, and one of the two has a broker of its own; replicas must all name the same mqtt.broker")
	errFull = fmt.Errorf("%d replicas are using the database, which is the most", MostReplicas)
)

// seat is a replica's session with PostgreSQL.
type seat struct {
	// alive ends with the session. Every query runs under it, since one that was cancelled would end the session too.
	alive context.Context
	end   context.CancelCauseFunc
	lapse *time.Timer

	mu   sync.Mutex
	conn *pgx.Conn
	pid  uint32

	// These belong to the goroutine that calls the roll.
	number        int
	linked, leads bool
}

// takeSeat prefers the number that the replica had, so that its lots come back to it.
func takeSeat(ctx context.Context, options Options, had int) (_ *seat, err error) {
	s := &seat{}
	if s.conn, err = pgx.ConnectConfig(ctx, options.Database); err != nil {
		return nil, err
	}
	s.alive, s.end = context.WithCancelCause(ctx)
	s.lapse = time.AfterFunc(lease, func() { s.end(fmt.Errorf("no word with the database for %v", lease)) })
	if err := s.enter(options, had); err != nil {
		s.leave()
		return nil, err
	}
	return s, nil
}

func (s *seat) enter(options Options, had int) error {
	// A pooler would refuse this setting as part of connecting, and gives a process id of its own there.
	err := s.use(func(conn *pgx.Conn) error {
		return conn.QueryRow(s.alive, `SELECT pg_backend_pid() FROM set_config('idle_session_timeout', $1, false)`, strconv.FormatInt(silence.Milliseconds(), 10)).Scan(&s.pid)
	})
	if err != nil {
		return err
	}
	door := `SELECT pg_try_advisory_lock_shared($1, $2)`
	if options.Sole {
		door = `SELECT pg_try_advisory_lock($1, $2)`
	}
	if open, err := s.ask(door, doorLock, 0); !open {
		return cmp.Or(err, errSole)
	}
	if _, err := s.ask(`SELECT pg_try_advisory_lock_shared($1, $2)`, secretsLock, int32(xxhash.Sum64String(options.Secrets)>>33)); err != nil {
		return err
	}
	for i := range MostReplicas {
		s.number = 1 + (had-1+i)%MostReplicas
		if taken, err := s.hold(numberLock, s.number, true); taken || err != nil {
			return err
		}
	}
	return errFull
}

func (s *seat) leave() {
	s.lapse.Stop()
	s.end(nil)
	s.mu.Lock()
	defer s.mu.Unlock()
	_ = s.conn.Close(s.alive) // The locks go whether or not the server hears a goodbye.
}

// use lends out the connection. After a failure it is not known which locks are held, so that ends the session.
func (s *seat) use(work func(*pgx.Conn) error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := work(s.conn); err != nil {
		s.end(err)
		return context.Cause(s.alive)
	}
	return nil
}

func (s *seat) ask(query string, args ...any) (yes bool, err error) {
	err = s.use(func(conn *pgx.Conn) error { return conn.QueryRow(s.alive, query, args...).Scan(&yes) })
	return yes, err
}

// hold takes a lock that it has not, or gives up one that it has, and reports whether it holds it now.
func (s *seat) hold(kind lock, key int, wanted bool) (bool, error) {
	if wanted {
		return s.ask(`SELECT pg_try_advisory_lock($1, $2)`, kind, key)
	}
	_, err := s.ask(`SELECT pg_advisory_unlock($1, $2)`, kind, key)
	return false, err
}

// call brings this replica's claims up to date, and reads everybody's.
func (s *seat) call(linked bool) (r roll, err error) {
	r = roll{number: s.number, until: time.Now().Add(lease)}
	if linked != s.linked {
		if s.linked, err = s.hold(linkLock, s.number, linked); err != nil {
			return r, err
		}
	}
	held, err := s.locks()
	if err != nil {
		return r, err
	}
	r.size, r.secrets = len(held[numberLock]), len(held[secretsLock])
	r.others = slices.DeleteFunc(held[linkLock], func(number int) bool { return number == s.number })
	if fit := linked || len(r.others) == 0; fit != s.leads {
		s.leads, err = s.hold(leadLock, 0, fit)
	}
	r.leads, r.follows = s.leads, !s.leads && (len(held[leadLock]) > 0 || len(r.others) > 0)
	s.lapse.Reset(time.Until(r.until))
	return r, cmp.Or(err, context.Cause(s.alive))
}

// locks lists the second keys that anybody holds, in order.
func (s *seat) locks() (map[lock][]int, error) {
	held := map[lock][]int{}
	return held, s.use(func(conn *pgx.Conn) error {
		rows, _ := conn.Query(s.alive, `SELECT DISTINCT classid::int4, objid::int4 FROM pg_locks WHERE locktype = 'advisory' AND objsubid = 2 AND granted
			AND database = (SELECT oid FROM pg_database WHERE datname = current_database()) ORDER BY 2`) // Its error comes with the rows.
		var kind lock
		var key int
		_, err := pgx.ForEachRow(rows, []any{&kind, &key}, func() error {
			held[kind] = append(held[kind], key)
			return nil
		})
		return err
	})
}
