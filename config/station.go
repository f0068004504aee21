package config

import (
	"fmt"
	"strings"
)

// StationAPI is where a gate listens for its pay stations.
type StationAPI struct {
	Listen string `toml:"listen,required"`
	// CertFile and KeyFile are the server's certificate. Without them it speaks plain HTTP.
	CertFile string `toml:"cert_file"`
	KeyFile  string `toml:"key_file"`
}

// Station is a machine at which drivers pay on foot.
type Station struct {
	// ID is unique in the lot, and is recorded with each of its payments.
	ID        string `toml:"id,required"`
	TokenFile string `toml:"token_file,required"`
}

const maxStations = 64

func (g *Gate) checkStations(r *report, taken claims) {
	switch {
	case g.StationAPI == nil && len(g.Stations) > 0:
		r.add("station", "needs a [station_api] table, whose listen is the address that pay stations call")
	case g.StationAPI != nil && (len(g.Stations) == 0 || len(g.Stations) > maxStations):
		r.add("station_api", "needs 1 to %d [[station]] tables", maxStations)
	case g.StationAPI != nil:
		g.StationAPI.check(r, "station_api", g)
	}
	for i := range g.Stations {
		s, at := &g.Stations[i], key("station").item(i)
		r.check(at.dot("id"), CheckID(s.ID))
		taken.claim(r, at.dot("id"), fmt.Sprintf("the station id %.70q", s.ID))
		r.requiredPath(at.dot("token_file"), &s.TokenFile)
		taken.claim(r, at.dot("token_file"), "the file "+s.TokenFile)
	}
}

func (a *StationAPI) check(r *report, at key, g *Gate) {
	r.check(at.dot("listen"), checkAddress(a.Listen))
	if strings.HasSuffix(a.Listen, ":0") {
		r.add(at.dot("listen"), "needs a fixed port for pay stations to call")
	}
	if a.Listen == g.Listen {
		r.add(at.dot("listen"), "is also the booth page's address; choose another port")
	}
	for _, lane := range g.Lanes {
		if a.Listen == lane.Camera.Listen {
			r.add(at.dot("listen"), "is also the address of lane %q's camera; choose another port", lane.ID)
		}
	}
	pair := Credentials{CertFile: a.CertFile, KeyFile: a.KeyFile}
	pair.check(r, at)
	a.CertFile, a.KeyFile = pair.CertFile, pair.KeyFile
}
