package rig

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"path/filepath"
	"sync"

	"github.com/boomgate/boomgate/agent"
	"github.com/boomgate/boomgate/cloud"
	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/internal/configfile"
)

// Stop ends something that runs in this process, and returns what its Run did. It may be called again.
type Stop func() error

// Embed starts a Run function and waits for it to say that it is ready.
func Embed[Ready any](run func(context.Context, func(Ready)) error) (said Ready, stop Stop, err error) {
	ctx, cancel := context.WithCancel(context.Background())
	ready, ended := make(chan Ready, 1), make(chan error, 1)
	go func() { ended <- run(ctx, func(r Ready) { ready <- r }) }()
	select {
	case said = <-ready:
		return said, sync.OnceValue(func() error { cancel(); return <-ended }), nil
	case err := <-ended:
		cancel()
		return said, nil, err
	}
}

// EmbedGate runs the production agent in this process.
func EmbedGate(gateFile string, log *slog.Logger) (Gate, Stop, error) {
	settings, err := configfile.Load(gateFile, config.ParseGate)
	if err != nil {
		return Gate{}, nil, err
	}
	address, stop, err := Embed(func(ctx context.Context, ready func(net.Addr)) error {
		return agent.Run(ctx, agent.Options{Gate: settings, Logger: log, Ready: ready})
	})
	if err != nil {
		return Gate{}, nil, err
	}
	return Gate{Client{URL: "http://" + address.String()}}, stop, nil
}

// EmbedCloud runs the production cloud in this process, and also returns its broker's URL.
func EmbedCloud(cloudFile string, log *slog.Logger) (Cloud, string, Stop, error) {
	settings, err := configfile.Load(cloudFile, config.ParseCloud)
	if err != nil {
		return Cloud{}, "", nil, err
	}
	addresses, stop, err := Embed(func(ctx context.Context, ready func(cloud.Addresses)) error {
		return cloud.Run(ctx, cloud.Options{Cloud: settings, Logger: log, Ready: ready})
	})
	if err != nil {
		return Cloud{}, "", nil, err
	}
	client, err := DialCloud("http://"+addresses.API.String(), filepath.Dir(cloudFile))
	if err != nil {
		return Cloud{}, "", nil, errors.Join(err, stop())
	}
	return client, addresses.Broker, stop, nil
}
