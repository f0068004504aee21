package simulation

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/boomgate/boomgate/agent"
	"github.com/boomgate/boomgate/cloud"
	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/drivers"
)

// node is a computer: the cloud's, or a gate's.
type node struct {
	*world
	name string
	// dir is its disk. A crash or a restore moves on to a new one, and leaves the old to the dying process.
	dir   string
	disks int
	// process is nil while it is off.
	process *process
	upSince time.Time
	trap    *trap

	uplink uplink
	// These are a gate's.
	lan         lanPort
	entry, exit *lane
	clock       wallClock
	storeCopy   fileCopy
}

// process is one run of a program. Once it is dead, nothing that it does reaches the world.
type process struct {
	*node
	alive context.Context
	end   context.CancelFunc
	ready bool
	web   *listener
	// cameras are by lane.
	cameras map[string]drivers.CameraEvents
}

func (p *process) dead() bool { return p.alive.Err() != nil }

func (w *world) newNode(name string) *node {
	n := &node{world: w, name: name, uplink: newUplink(w.seed, name)}
	n.changeDisk(image{})
	return n
}

func (w *world) newGate(name string) *node {
	n := w.newNode(name)
	n.entry, n.exit = newLane(n, "in"), newLane(n, "out")
	return n
}

func (n *node) isGate() bool { return n.entry != nil }

func (n *node) changeDisk(to image) {
	n.disks++
	n.dir = filepath.Join(n.world.dir, fmt.Sprint(n.name, n.disks))
	must(n.t, to.writeTo(n.dir))
}

// running is nil unless the program has started and is ready.
func (n *node) running() *process {
	if p := n.process; p != nil && p.ready {
		return p
	}
	return nil
}

// start returns once the program is ready, or has ended.
func (n *node) start() {
	p := &process{node: n, web: newListener(), cameras: map[string]drivers.CameraEvents{}}
	p.alive, p.end = context.WithCancel(context.Background())
	dir := get(n.world, func() string {
		n.process = p
		n.note(n.name, "starts")
		return n.dir
	})
	starting, started := context.WithCancel(p.alive)
	ready := func() {
		n.locked(func() { p.ready, n.upSince = true, time.Now() })
		started()
	}
	run := p.runCloud
	if n.isGate() {
		run = p.runGate
	}
	n.programs.Go(func() {
		defer started()
		err := run(dir, ready)
		n.locked(func() { n.require(p.dead(), programFailed, "%s stopped by itself: %v", n.name, err) })
		p.web.Close()
		must(n.t, os.RemoveAll(dir))
	})
	<-starting.Done()
}

func (p *process) runCloud(dir string, ready func()) error {
	settings, err := config.ParseCloud(filepath.Join(dir, "cloud.toml"), []byte(`data_dir = "."`))
	if err != nil {
		return err
	}
	return cloud.Run(p.alive, cloud.Options{
		Cloud: settings, Link: brokerLink{p}, Listener: p.web, Logger: p.logger(), Ready: func(cloud.Addresses) { ready() },
	})
}

const gateFile = `gate = %q
data_dir = "."
io.board.driver = "external"
cloud.broker = "tcp://127.0.0.1:1883"
%s
[[lane]]
id = "in"
direction = "entry"
camera.driver = "external"
open = { io = "board", line = 0 }

[[lane]]
id = "out"
direction = "exit"
camera.driver = "external"
open = { io = "board", line = 1 }
`

func (p *process) runGate(dir string, ready func()) error {
	settings, err := config.ParseGate(filepath.Join(dir, "gate.toml"), fmt.Appendf(nil, gateFile, p.name, p.lanTable()))
	if err != nil {
		return err
	}
	return agent.Run(p.alive, agent.Options{
		Gate: settings, Link: brokerLink{p}, LAN: lanNetwork{p}, Listener: p.web, Clock: p.clock.now,
		Cameras: map[string]drivers.Camera{"in": camera{p, "in"}, "out": camera{p, "out"}},
		Boards:  map[string]drivers.Board{"board": board{p}},
		Logger:  p.logger(), Ready: func(net.Addr) { ready() },
	})
}

// logger puts the program's warnings in the trace.
func (p *process) logger() *slog.Logger {
	return slog.New(slog.NewTextHandler(logWriter{p}, &slog.HandlerOptions{
		Level: slog.LevelWarn,
		ReplaceAttr: func(_ []string, a slog.Attr) slog.Attr {
			if a.Key == slog.TimeKey || a.Key == slog.LevelKey {
				return slog.Attr{}
			}
			return a
		},
	}))
}

type logWriter struct{ *process }

func (l logWriter) Write(line []byte) (int, error) {
	l.locked(func() {
		if !l.dead() {
			l.note(l.name, "logs %.150s", strings.TrimSpace(string(line)))
		}
	})
	return len(line), nil
}
