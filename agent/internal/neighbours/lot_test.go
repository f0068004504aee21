package neighbours_test

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/boomgate/boomgate/agent/internal/gatetest"
	"github.com/boomgate/boomgate/agent/internal/journal"
	"github.com/boomgate/boomgate/agent/internal/neighbours"
	"github.com/boomgate/boomgate/agent/internal/store"
	"github.com/boomgate/boomgate/agent/internal/uplink"
	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/internal/lotauthority"
	"github.com/boomgate/boomgate/internal/parking/alarm"
	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/stay"
)

// lot is an authority and a network. Its gates have real stores and uplinks, and no lanes.
type lot struct {
	t         *testing.T
	dir       string
	authority *lotauthority.Folder
	listeners sync.Map
}

func inLot(t *testing.T, test func(*testing.T, *lot)) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		l := &lot{t: t, dir: t.TempDir()}
		l.authority = gatetest.Must(lotauthority.Create(l.dir, "central"))
		gatetest.Check(t, l.authority.Add("north", "south", "east"))
		test(t, l)
	})
}

type gate struct {
	*gatetest.Core
	*uplink.Uplink
	t     *testing.T
	file  *config.Gate
	cable *cable
	// cloud is nil for a gate with no [cloud] table.
	cloud   *cloud
	lotText string
	stop    func()
}

// gate listens on its id, and dials those of others.
func (l *lot) gate(id string, dials ...string) *gate {
	lan := &config.LAN{Listen: id + ":7946", IdentityFile: l.authority.IdentityFile(id)}
	for _, other := range dials {
		lan.Neighbours = append(lan.Neighbours, other+":7946")
	}
	return &gate{t: l.t, file: &config.Gate{ID: id, DataDir: l.t.TempDir(), LAN: lan}, cable: &cable{listeners: &l.listeners}, lotText: string(gatetest.Standard.Text)}
}

func (g *gate) withCloud(up bool) *gate {
	g.cloud, g.file.Cloud = newCloud(), &config.Uplink{Sync: true}
	g.cloud.down.Store(!up)
	return g
}

func (g *gate) start() *gate {
	c := gatetest.StartAs(g.t, g.file.DataDir, g.file.ID)
	gatetest.Check(g.t, c.LotFile.Load(""))
	c.LotFile.Offer([]byte(g.lotText))
	options := uplink.Options{Gate: g.file.ID, Journal: c.Journal, LotFile: c.LotFile, Alarms: c.Alarms, Log: c.Log, Landed: &c.Landed, Shown: &c.Shown}
	if g.cloud != nil {
		options.Link, options.Sync = g.cloud, true
	}
	up := uplink.New(options)
	others := neighbours.New(neighbours.Options{
		Gate: g.file, Network: g.cable, Cloud: up, Journal: c.Journal, LotFile: c.LotFile, Alarms: c.Alarms, Log: c.Log, Landed: &c.Landed, Shown: &c.Shown,
	})
	g.Core, g.Uplink, up.Neighbours = c, up, others
	ctx, stop := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { up.Run(ctx) })
	running.Go(func() { others.Run(ctx) })
	g.stop = func() {
		stop()
		running.Wait()
		gatetest.Check(g.t, c.Stop())
	}
	g.t.Cleanup(g.stop)
	synctest.Wait()
	return g
}

func pass(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

// write commits a fact of the gate's own, as a lane would.
func (g *gate) write(v gatetest.Visit, body fact.Body) fact.Fact {
	g.t.Helper()
	f := gatetest.Must(journal.Author{Gate: g.file.ID, Lot: "central", Clock: g.Clock.Now()}.Fact(v.ID, body, fact.Personal{Plate: v.Plate}))
	gatetest.Check(g.t, g.Journal.Write(store.Batch{Facts: []fact.Fact{f}}))
	g.Hasten([]fact.Fact{f})
	synctest.Wait()
	return f
}

func (g *gate) enter(v gatetest.Visit) gatetest.Visit {
	g.write(v, v.Entered(time.Now()).Body)
	return v
}

func (g *gate) stay(v gatetest.Visit) stay.Stay { return gatetest.Must(g.Journal.Stay(v.ID)) }

func (g *gate) knows(v gatetest.Visit) bool { return g.stay(v).Entry != nil }

// troubles lists the subjects of the alarms about neighbours.
func (g *gate) troubles() string {
	var subjects []string
	for _, a := range g.Alarms.List() {
		if a.Code == alarm.Neighbour {
			subjects = append(subjects, a.Subject)
		}
	}
	return strings.Join(subjects, " ")
}

func (g *gate) connected() string {
	var names []string
	for _, n := range g.Status().Neighbours {
		if n.Connected {
			names = append(names, n.Gate)
		}
	}
	return strings.Join(slices.Sorted(slices.Values(names)), " ")
}

func (g *gate) giveList(from string) {
	gatetest.Check(g.t, os.WriteFile(filepath.Join(g.file.DataDir, lotauthority.RevokedFile), gatetest.Must(os.ReadFile(from)), 0o600))
}

func want[T comparable](t *testing.T, what string, got, wanted T) {
	t.Helper()
	if got != wanted {
		t.Fatalf("%s: got %v, want %v", what, got, wanted)
	}
}
