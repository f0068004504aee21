package services

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"regexp"
	"strconv"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/boomgate/boomgate/internal/sim/rig"
)

// Postgres is a PostgreSQL server of its own.
type Postgres struct {
	*rig.Scratch
	server    *rig.Process
	address   string
	databases atomic.Int32
}

var postgresReady = regexp.MustCompile(`ready to accept connections`)

// StartPostgres starts a server that is as durable as a real one, for benchmarks.
func StartPostgres(ctx context.Context) (*Postgres, error) { return startPostgres(ctx) }

// StartTestPostgres starts a server that never waits for its disk. Only a power cut could tell.
func StartTestPostgres(ctx context.Context) (*Postgres, error) {
	return startPostgres(ctx, "--fsync=off", "--full_page_writes=off", "--wal_level=minimal", "--max_wal_senders=0", "--autovacuum=off")
}

func startPostgres(ctx context.Context, settings ...string) (*Postgres, error) {
	scratch, err := rig.NewScratch("")
	if err != nil {
		return nil, err
	}
	p := &Postgres{Scratch: scratch}
	if err := p.start(ctx, settings); err != nil {
		return nil, errors.Join(err, p.Close())
	}
	return p, nil
}

func (p *Postgres) start(ctx context.Context, settings []string) error {
	initdb, err := Find("initdb", "/usr/lib/postgresql/*/bin")
	if err != nil {
		return err
	}
	owner, err := unprivileged(p.Dir)
	if err != nil {
		return err
	}
	command := func(name string, args ...string) *exec.Cmd {
		c := exec.Command(filepath.Join(filepath.Dir(initdb), name), append(args, "-D", p.Path("data"))...)
		c.Dir, c.SysProcAttr, c.Env = p.Dir, &syscall.SysProcAttr{Credential: owner}, []string{"LC_ALL=C"}
		return c
	}
	if output, err := command("initdb", "--username=boomgate", "--auth=trust", "--encoding=UTF8", "--no-sync").CombinedOutput(); err != nil {
		return fmt.Errorf("initdb: %w: %s", err, output)
	}
	if p.address, err = rig.FixedAddress(); err != nil {
		return err
	}
	host, port, _ := net.SplitHostPort(p.address)
	server, err := rig.Start(command("postgres", append(settings, "-h", host, "-p", port, "-k", "", "-N", "300")...))
	if err != nil {
		return err
	}
	if _, err = server.AwaitLog(ctx, postgresReady); err == nil {
		p.server = server
		p.OnClose(func() error { return server.StopBy(syscall.SIGINT) })
	}
	return err
}

// CPU is the processor time of all of the server's processes.
func (p *Postgres) CPU() (time.Duration, error) { return p.server.FamilyCPU() }

// Bytes is the size of all its databases.
func (p *Postgres) Bytes(ctx context.Context) (size int64, err error) {
	conn, err := pgx.Connect(ctx, p.url("postgres"))
	if err != nil {
		return 0, err
	}
	defer conn.Close(ctx)
	err = conn.QueryRow(ctx, "SELECT sum(pg_database_size(oid))::bigint FROM pg_database").Scan(&size)
	return size, err
}

func (p *Postgres) url(database string) string {
	return "postgres://boomgate@" + p.address + "/" + database + "?sslmode=disable"
}

// unprivileged gives dir to a user that PostgreSQL will run as, since it refuses root. It returns nil for any other user.
func unprivileged(dir string) (*syscall.Credential, error) {
	if os.Geteuid() != 0 {
		return nil, nil
	}
	nobody, err := user.Lookup("nobody")
	if err != nil {
		return nil, err
	}
	uid, uidErr := strconv.Atoi(nobody.Uid)
	gid, gidErr := strconv.Atoi(nobody.Gid)
	return &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}, errors.Join(uidErr, gidErr, os.Chown(dir, uid, gid))
}

// NewDatabase makes an empty database and returns its URL.
func (p *Postgres) NewDatabase(ctx context.Context) (string, error) {
	return p.create(ctx, "template1")
}

// CopyDatabase returns the URL of a copy of a database that nobody is connected to.
func (p *Postgres) CopyDatabase(ctx context.Context, url string) (string, error) {
	original, err := pgx.ParseConfig(url)
	if err != nil {
		return "", err
	}
	return p.create(ctx, original.Database)
}

func (p *Postgres) create(ctx context.Context, template string) (string, error) {
	conn, err := pgx.Connect(ctx, p.url("postgres"))
	if err != nil {
		return "", err
	}
	defer conn.Close(ctx)
	name := fmt.Sprintf("ledger%d", p.databases.Add(1))
	// Copying files takes a third of the time of the default, which copies through the log.
	_, err = conn.Exec(ctx, "CREATE DATABASE "+name+" STRATEGY FILE_COPY TEMPLATE "+pgx.Identifier{template}.Sanitize())
	return p.url(name), err
}
