// Package web holds what Boomgate's pages and APIs share.
package web

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"time"
)

const shutdownWithin = 5 * time.Second

// Listen opens the address that a file's "listen" key names.
func Listen(address string) (net.Listener, error) {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return nil, fmt.Errorf(`%w; stop whatever uses the address, or change "listen"`, err)
	}
	return listener, nil
}

type stoppingKey struct{}

// Serve answers requests until ctx ends, and then lets those in progress finish.
func Serve(ctx context.Context, listener net.Listener, handler http.Handler) error {
	server := &http.Server{
		Handler:           handler,
		ReadHeaderTimeout: 10 * time.Second,
		IdleTimeout:       2 * time.Minute,
		MaxHeaderBytes:    64 << 10,
		BaseContext: func(net.Listener) context.Context {
			return context.WithValue(context.Background(), stoppingKey{}, ctx.Done())
		},
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	grace, cancel := context.WithTimeout(context.Background(), shutdownWithin)
	defer cancel()
	if server.Shutdown(grace) != nil {
		return server.Close()
	}
	return nil
}

// Stopping closes when the server wants endless responses to end.
func Stopping(r *http.Request) <-chan struct{} {
	done, _ := r.Context().Value(stoppingKey{}).(<-chan struct{})
	return done
}

// Health answers /healthz.
func Health(w http.ResponseWriter, trouble error) {
	if trouble != nil {
		Problem(w, http.StatusServiceUnavailable, trouble.Error())
		return
	}
	fmt.Fprintln(w, "ok")
}

// OnLoopback reports whether only this computer can reach an address that is listened on.
func OnLoopback(address string) bool {
	host, _, _ := net.SplitHostPort(address)
	return host == "localhost" || net.ParseIP(host).IsLoopback()
}
