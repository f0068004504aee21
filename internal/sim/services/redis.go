package services

import (
	"context"
	"errors"
	"net"
	"os/exec"
	"regexp"
	"syscall"

	"github.com/boomgate/boomgate/internal/sim/rig"
)

// Redis is a server of its own. It keeps its port through restarts, and nothing else.
type Redis struct {
	*rig.Scratch
	// URL is for the cloud file's holds.redis_url.
	URL     string
	address string
	run     *rig.Process
}

var redisReady = regexp.MustCompile(`Ready to accept connections`)

func StartRedis(ctx context.Context) (*Redis, error) {
	address, err := rig.FixedAddress()
	if err != nil {
		return nil, err
	}
	scratch, err := rig.NewScratch("")
	if err != nil {
		return nil, err
	}
	r := &Redis{Scratch: scratch, URL: "redis://" + address, address: address}
	r.OnClose(func() error { r.Kill(); return nil })
	if err := r.Restart(ctx); err != nil {
		return nil, errors.Join(err, r.Close())
	}
	return r, nil
}

// Kill ends the server as a crash would.
func (r *Redis) Kill() {
	if r.run != nil {
		r.run.Kill()
	}
}

// Restart kills the server if it is running, and waits for a new, empty one.
func (r *Redis) Restart(ctx context.Context) error {
	r.Kill()
	program, err := Find("redis-server", "/usr/bin")
	if err != nil {
		return err
	}
	host, port, _ := net.SplitHostPort(r.address)
	// With no KEYS command, nothing that is tested can come to depend on it.
	r.run, err = rig.Start(exec.Command(program, "--bind", host, "--port", port, "--dir", r.Dir, "--save", "", "--rename-command", "KEYS", ""))
	if err == nil {
		_, err = r.run.AwaitLog(ctx, redisReady)
	}
	return err
}

// Hang leaves connections open and unanswered, until Resume.
func (r *Redis) Hang() error { return r.run.Suspend() }

func (r *Redis) Resume() { r.run.Signal(syscall.SIGCONT) }
