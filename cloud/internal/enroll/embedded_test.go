//go:build !services

package enroll_test

import (
	"errors"
	"slices"
	"testing"

	"github.com/boomgate/boomgate/internal/sim/rig"
	"github.com/boomgate/boomgate/sync/link"
)

// backEnd is the cloud's own broker.
type backEnd struct{}

// cutsAtOnce says that the broker ends the connection of a client that is shut out.
const cutsAtOnce = true

func (*site) connection(address string) (string, link.Link) { return rig.EmbeddedBroker(address), nil }

// apply has nothing to do: the broker has a change by the time that the API answers.
func (*site) apply() {}

func TestMosquittosFilesAreNotWrittenForTheEmbeddedBroker(t *testing.T) {
	wantError(t, errorOf(newSite(t).try("mqtt", "mosquitto", "--dir", t.TempDir())), "runs its own broker")
}

func TestAGatesStatusSpeaksOnlyForItself(t *testing.T) {
	s := newSite(t)
	s.gate("mall", "south")
	north := got(s.gate("central", "north").connect(t))(t)
	north.send("gates/north/status", true, `{"gate":"south","lot":"mall","online":true,"alarms":[{"code":"fire","severity":"critical"}]}`)
	type subject struct{ Gate, Lot, Code string }
	var fires []subject
	must(t, rig.Await(t.Context(), patience, func() error {
		standing := got(rig.Get[struct{ Alarms []subject }](t.Context(), s.Client, "/alarms"))(t).Alarms
		if fires = slices.DeleteFunc(standing, func(a subject) bool { return a.Code != "fire" }); len(fires) == 0 {
			return errors.New("the status has not come")
		}
		return nil
	}))
	gates := got(rig.Get[struct{ Gates []struct{ Status *subject } }](t.Context(), s.Client, "/gates"))(t).Gates
	if len(fires) != 1 || fires[0] != (subject{"north", "central", "fire"}) || *gates[0].Status != (subject{"north", "central", ""}) || gates[1].Status != nil {
		t.Errorf("the alarms are %v, and the statuses %v and %v", fires, gates[0].Status, gates[1].Status)
	}
}
