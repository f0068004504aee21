package config

import (
	"net"
	"strings"
)

// LAN is how a gate reaches the other gates of its lot with no cloud between them.
type LAN struct {
	// Listen is empty for a gate that only dials.
	Listen string `toml:"listen"`
	// Neighbours are the addresses to dial. The gate's own may be among them.
	Neighbours []string `toml:"neighbours"`
	// IdentityFile is from "boomgate lan". Without it the gate shows the certificate that it enrolled for.
	IdentityFile string `toml:"identity_file"`
}

const maxNeighbours = 32

func (l *LAN) check(r *report, at key, g *Gate) {
	if l.Listen == "" && len(l.Neighbours) == 0 {
		r.add(at, "needs listen, neighbours or both")
	}
	if l.Listen != "" {
		l.checkListen(r, at.dot("listen"), g)
	}
	if len(l.Neighbours) > maxNeighbours {
		r.add(at.dot("neighbours"), "has %d addresses, and the limit is %d", len(l.Neighbours), maxNeighbours)
		return
	}
	for i, address := range l.Neighbours {
		err := checkAddress(address)
		r.check(at.dot("neighbours").item(i), err)
		if host, port, _ := net.SplitHostPort(address); err == nil && (host == "" || port == "0") {
			r.add(at.dot("neighbours").item(i), `%.70q needs the other gate's host and its port, such as "192.168.1.11:7946"`, address)
		}
	}
	r.path(&l.IdentityFile)
	if l.IdentityFile == "" && (g.Cloud == nil || !g.Cloud.Enrolls()) {
		r.add(at.dot("identity_file"), `is required, since this gate does not enroll with a cloud; "boomgate lan init" makes one`)
	}
}

func (l *LAN) checkListen(r *report, at key, g *Gate) {
	r.check(at, checkAddress(l.Listen))
	if strings.HasSuffix(l.Listen, ":0") {
		r.add(at, "needs a fixed port for other gates to dial")
		return
	}
	users := map[string]string{g.Listen: "the booth page"}
	if g.StationAPI != nil {
		users[g.StationAPI.Listen] = "the pay stations' API"
	}
	for _, lane := range g.Lanes {
		users[lane.Camera.Listen] = "a camera"
	}
	if user, used := users[l.Listen]; used {
		r.add(at, "is also the address of %s; choose another port", user)
	}
}
