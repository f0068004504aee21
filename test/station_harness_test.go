package test

import (
	"fmt"
	"net/http"
	"net/url"
	"path/filepath"
	"testing"
	"time"

	"github.com/boomgate/boomgate/internal/parking/stay"
	"github.com/boomgate/boomgate/internal/sim/rig"
)

// payStation is a machine that calls a gate.
type payStation struct {
	rig.Client
	t         *testing.T
	tokenFile string
}

// wireStations gives a gate that has yet to start the stations "lobby" and "roof", and any more keys of [station_api].
func (g *gate) wireStations(keys string) (lobby, roof payStation) {
	g.t.Helper()
	address := fixedAddress(g.t)
	tables := fmt.Sprintf("[station_api]\nlisten = %q\n%s\n", address, keys)
	wire := func(id string) payStation {
		p := payStation{rig.Client{URL: "http://" + address, Token: "the-token-of-station-" + id}, g.t, filepath.Join(g.Dir, id+".token")}
		writeFile(g.t, p.tokenFile, "\ufeff"+p.Token+"\r\n")
		tables += fmt.Sprintf("[[station]]\nid = %q\ntoken_file = \"%[1]s.token\"\n", id)
		return p
	}
	lobby, roof = wire("lobby"), wire("roof")
	editFile(g.t, g.GateFile, "[io.board]", tables+"[io.board]")
	return lobby, roof
}

func (p payStation) awaitGate() {
	p.t.Helper()
	eventually(p.t, func() error {
		_, err := rig.Get[stay.List](p.t.Context(), p.Client, "/stays?plate=NOBODY")
		return err
	})
}

func (p payStation) search(text string) answer {
	p.t.Helper()
	return call(p.t, p.Client, http.MethodGet, "/api/v1/stays?plate="+url.QueryEscape(text), "")
}

func (p payStation) find(text string) []stay.Summary {
	p.t.Helper()
	return decode[stay.List](p.t, p.search(text).want(http.StatusOK).body).Stays
}

type stationQuote struct {
	ID, Currency string
	Amount       int
	ExpiresAt    time.Time `json:"expires_at"`
	Lines        []struct{ Amount int }
}

// quote asks for the fee of the first stay that a plate finds.
func (p payStation) quote(plate string) stationQuote {
	p.t.Helper()
	found := p.find(plate)
	if len(found) == 0 {
		p.t.Fatalf("the station finds no %s", plate)
	}
	body := fmt.Sprintf(`{"stay":%q}`, found[0].ID)
	return decode[stationQuote](p.t, call(p.t, p.Client, http.MethodPost, "/api/v1/quotes", body).want(http.StatusOK).body)
}

func (p payStation) paid(q stationQuote, reference, method string, amount int) answer {
	p.t.Helper()
	body := fmt.Sprintf(`{"quote":%q,"reference":%q,"method":%q,"amount":%d}`, q.ID, reference, method, amount)
	return call(p.t, p.Client, http.MethodPost, "/api/v1/payments", body)
}

type stationReceipt struct {
	Lot, Station, Reference, Method, Currency string
	Heading                                   []string
	Amount, Net, Tax                          int
	TaxName                                   string     `json:"tax_name"`
	PaidAt                                    time.Time  `json:"paid_at"`
	LeaveBy                                   *time.Time `json:"leave_by"`
}

func (a answer) stationReceipt() stationReceipt {
	a.t.Helper()
	return decode[stationReceipt](a.t, a.want(http.StatusOK).body)
}
