// Package rig sets up gates and clouds on one computer, for the demo, the
// benchmarks and the black-box tests. It reaches them only as their users do.
package rig

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
)

// AnyPort lets the kernel choose a loopback port.
const AnyPort = "127.0.0.1:0"

const pollEvery = 20 * time.Millisecond

// Await calls check until it returns nil. Its error is check's last, once patience has run out.
func Await(ctx context.Context, patience time.Duration, check func() error) error {
	for deadline := time.Now().Add(patience); ; {
		err := check()
		if err == nil {
			return nil
		}
		if time.Now().After(deadline) {
			return fmt.Errorf("after %v: %w", patience, err)
		}
		if !Pause(ctx, pollEvery) {
			return ctx.Err()
		}
	}
}

// Pause sleeps, and reports whether ctx is still alive.
func Pause(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}

// These lie below the ports that the kernel hands out by itself.
const firstPort, ports = 12000, 20000

var (
	portOffset = rand.Uint32N(ports)
	portsTaken atomic.Uint32
	// claims keeps their sockets from the garbage collector, which would close them.
	claims sync.Map
)

// FixedAddress returns a free loopback address for a server that must come back on the same one after a restart.
func FixedAddress() (address string, err error) {
	for range 100 {
		address = fmt.Sprintf("127.0.0.1:%d", firstPort+(portOffset+portsTaken.Add(1))%ports)
		if err = claim(address); err == nil {
			return address, nil
		}
	}
	return "", err
}

// claim holds the UDP port of the same number for good, so that no other process is given the address while its server is down.
func claim(address string) error {
	held, err := net.ListenPacket("udp", address)
	if err != nil {
		return err
	}
	claims.Store(address, held)
	// A child that was forked meanwhile would keep the listener open until its program had started.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return err
	}
	return listener.Close()
}
