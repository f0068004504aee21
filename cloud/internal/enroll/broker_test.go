package enroll_test

import (
	"net"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/boomgate/boomgate/internal/pki"
)

// These run against the embedded broker or, with the tag "services", against Mosquitto.

// longest is as long as an id can be, which is more than a common name is meant to hold.
var longest = strings.Repeat("e", 64)

func everyTopic() (topics []string) {
	for _, gate := range []string{"north", longest, "south", "unregistered"} {
		for _, channel := range []string{"up", "down", "status", "config", "status/more"} {
			topics = append(topics, "gates/"+gate+"/"+channel)
		}
	}
	return append(topics, "lots/central/config/set", "lots/central/config/result", "lots/mall/config/set", "lots/mall/config/result", "other")
}

func TestEachPartyHasOnlyItsOwnTopics(t *testing.T) {
	s := newSite(t)
	s.gate("mall", "south")
	parties := []struct {
		party
		reads, writes []string
	}{
		{s.gate("central", "north"), []string{"gates/north/down", "gates/north/config"}, []string{"gates/north/up", "gates/north/status"}},
		{s.gate("central", longest), []string{"gates/" + longest + "/down", "gates/" + longest + "/config"}, []string{"gates/" + longest + "/up", "gates/" + longest + "/status"}},
		// A user may have a gate's name, and gets nothing by it.
		{s.user("south", "central"), []string{"lots/central/config/result", "gates/north/status", "gates/" + longest + "/status"}, []string{"lots/central/config/set"}},
	}
	s.apply()

	observer, clients, written := s.observer().ask(root+"#"), []*client{}, []string{}
	for _, p := range parties {
		c := got(p.connect(t))(t)
		for _, topic := range everyTopic() {
			c.send(topic, true, "probe")
		}
		c.send(p.writes[0], false, "fence")
		wantSet(t, "what "+p.id+" can write", observer.heard(), p.writes...)
		clients, written = append(clients, c), append(written, p.writes...)
	}
	observer.Disconnect(1000)
	observer = s.observer().ask(root + "#")
	observer.send("other", false, "fence")
	wantSet(t, "what was retained", observer.heard(), written...)

	for _, topic := range everyTopic() {
		observer.send(topic, true, "probe")
	}
	observer.send("other", false, "fence")
	observer.heard()
	for i, p := range parties {
		c := clients[i].ask("#", "$SYS/#", "$MQTT/#", "+/#", root+"#", root+"gates/+/down", root+"gates/+/status", root+"gates/north/+", root+"lots/+/config/+")
		for _, topic := range everyTopic() {
			c.ask(root + topic)
		}
		observer.send(p.reads[0], false, "fence")
		wantSet(t, "what "+p.id+" can read of the retained", distinct(c.heard()), p.reads...)
	}
	for _, topic := range everyTopic() {
		observer.send(topic, false, "probe")
	}
	for i, p := range parties {
		observer.send(p.reads[0], false, "fence")
		wantSet(t, "what "+p.id+" can read as it passes", distinct(clients[i].heard()), p.reads...)
	}
}

// distinct allows for a topic that several filters match.
func distinct(topics []string) []string { return slices.Compact(slices.Sorted(slices.Values(topics))) }

func TestAWillIsHeldToTheSameTopics(t *testing.T) {
	s := newSite(t)
	north := s.gate("central", "north")
	s.gate("mall", "south")
	s.apply()
	observer := s.observer().ask(root + "#")
	for _, north.will = range []string{"gates/south/status", "gates/north/config", "lots/central/config/set", "gates/north/status"} {
		// A client that took another's id would cancel its will.
		c := got(north.as(north.id + ":" + strings.ReplaceAll(north.will, "/", "-")).connect(t))(t)
		must(t, c.socket.(*net.TCPConn).CloseWrite())
		c.awaitLoss()
	}
	for first := ""; first == ""; {
		select {
		case m := <-observer.inbox:
			if string(m.Payload()) == "probe will" {
				first = m.Topic()
				wantSet(t, "the first will", []string{first}, root+"gates/north/status")
			}
		case <-time.After(patience):
			t.Fatal("the gate's own will never came")
		}
	}
	observer.send("other", false, "fence")
	wantSet(t, "later wills", observer.heard())
}

func TestNobodyKeepsAnotherOffTheBroker(t *testing.T) {
	s := newSite(t)
	north, south, user := s.gate("central", "north"), s.gate("mall", "south"), s.user("ops", "central")
	s.apply()
	observer, victim := s.observer().ask(root+"#"), got(south.connect(t))(t).ask(root+"gates/south/down")
	stillThere := func() {
		t.Helper()
		observer.send("gates/south/down", false, "fence")
		victim.heard()
		wantSet(t, "what got through", observer.heard())
	}
	for _, other := range []party{north, user} {
		for _, id := range []string{south.id, "boomgate-cloud", "boomgate-cloud:observer"} {
			// One broker refuses the id, and the other puts the certificate's in its place.
			if c, err := other.as(id).connect(t); err == nil {
				c.Disconnect(1000)
			}
			stillThere()
		}
	}

	// The cloud's client drops its connection at a message of over 4 MiB.
	loud := got(north.connect(t))(t)
	loud.Publish(root+"gates/north/status", 0, true, "probe"+strings.Repeat(" ", 5<<20))
	loud.awaitLoss()
	stillThere()
}

func TestStrangersAreRefused(t *testing.T) {
	s := newSite(t)
	north := s.gate("central", "north")
	s.apply()
	plain, anonymous, foreign := north, north, north
	plain.tls, anonymous.tls, foreign.tls = nil, north.tls.Clone(), north.tls.Clone()
	anonymous.tls.Certificates = nil
	another := got(pki.ParseAuthority(got(pki.NewAuthority("Boomgate cloud"))(t)))(t)
	foreign.tls.Certificates = s.holding(got(another.Own(pki.Identity{Role: pki.Gate, Lot: "central", Name: "north"}, nil, time.Now).Credential())(t)).tls.Certificates
	for name, stranger := range map[string]party{
		"no TLS": plain, "no certificate": anonymous, "another authority's": foreign, "the broker's own": s.signed(pki.Identity{Role: pki.Broker}),
	} {
		if _, err := stranger.connect(t); err == nil {
			t.Errorf("a client got in with %s", name)
		}
	}
	got(north.connect(t))(t)
}

func TestWithdrawingRightsReachesALiveConnection(t *testing.T) {
	s := newSite(t)
	cases := []struct {
		party
		command     []string
		read, write string
		// keepsIts is set where the certificate holds, and only its rights change.
		keepsIts bool
	}{
		{party: s.gate("central", "north"), command: []string{"gate", "revoke", "north", "--lot", "central"}, read: "gates/north/down", write: "gates/north/up"},
		{party: s.gate("mall", "south"), command: []string{"gate", "remove", "south", "--lot", "mall"}, read: "gates/south/down", write: "gates/south/up"},
		{party: s.user("gone", "mall"), command: []string{"mqtt", "remove", "gone"}, read: "lots/mall/config/result", write: "lots/mall/config/set"},
		{party: s.user("moved", "mall"), command: []string{"mqtt", "set", "moved", "--lots", "central"}, read: "lots/mall/config/result", write: "lots/mall/config/set", keepsIts: true},
	}
	east := s.gate("central", "east")
	s.apply()
	observer, bystander := s.observer().ask(root+"#"), got(east.connect(t))(t).ask(root+"gates/east/down")
	for _, c := range cases {
		live := got(c.connect(t))(t).ask(root + c.read)
		s.run(c.command...)
		s.apply()
		if cutsAtOnce {
			live.awaitLoss()
		}
		again, err := c.connect(t)
		if (err == nil) != c.keepsIts {
			t.Fatalf("after %q, connecting gave %v", c.command, err)
		}
		if c.keepsIts {
			live = again.ask(root + c.read)
		}
		if live.IsConnectionOpen() {
			// Each acknowledgement shows that the broker has dealt with what went before.
			must(t, finish(live.Publish(root+c.write, 1, false, "probe")))
			observer.send(c.read, false, "unheard")
			observer.ask(root + "#")
			live.ask(root + c.read)
			if len(live.inbox) > 0 {
				t.Errorf("after %q, the client could still read", c.command)
			}
		}
		observer.send("gates/east/down", false, "fence")
		bystander.heard()
		wantSet(t, "what the client could still write", observer.heard())
	}
}
