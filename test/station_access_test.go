package test

import (
	"crypto/x509"
	"encoding/pem"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestAStationNeedsItsTokenAndReachesOnlyItsOwnRoutes(t *testing.T) {
	t.Parallel()
	g := newLoneGate(t)
	lobby, roof := g.wireStations("")
	g.command("check").want(t, 0)
	g.start()
	lobby.awaitGate()
	g.enter("KLM481")
	quote := lobby.quote("KLM481")
	for _, token := range []string{"", "the-token-of-another", lobby.Token + "x"} {
		stranger := lobby
		stranger.Token = token
		stranger.search("KLM481").wantProblem(http.StatusUnauthorized, "token")
		stranger.paid(quote, "1", "cash", fee).wantProblem(http.StatusUnauthorized, "token")
	}
	call(t, lobby.Client, http.MethodPost, "/api/v1/lanes/out/open", `{"reason":"asked"}`).wantProblem(http.StatusNotFound)
	g.post("/api/v1/payments", "{}").wantProblem(http.StatusNotFound)
	awaitVisits(t, g, visit{Plate: "KLM481", Due: fee})

	writeFile(t, roof.tokenFile, "a-token-that-replaces-it")
	roof.search("KLM481").want(http.StatusUnauthorized)
	roof.Token = "a-token-that-replaces-it"
	roof.search("KLM481").want(http.StatusOK)

	writeFile(t, roof.tokenFile, lobby.Token)
	lobby.search("KLM481").want(http.StatusUnauthorized)
	must(t, contains("the alarm", g.awaitAlarms("station"), "station roof: token_file: it holds the token of station lobby"))

	writeFile(t, roof.tokenFile, "1234")
	roof.Token = "1234"
	roof.search("KLM481").want(http.StatusUnauthorized)
	lobby.search("KLM481").want(http.StatusOK)
	must(t, os.Remove(lobby.tokenFile))
	must(t, contains("check", g.command("check").want(t, 1).stderr, "station lobby: token_file:", "station roof: token_file:", "16 to 256"))
	if strings.Contains(g.Log(), lobby.Token) {
		t.Error("the log holds a token")
	}
}

func TestLanesWorkWhileTheStationsAddressIsTakenAndTLSFollows(t *testing.T) {
	t.Parallel()
	g := newLoneGate(t)
	lobby, _ := g.wireStations("cert_file = \"stations.crt\"\nkey_file = \"stations.key\"")
	must(t, contains("check", g.command("check").want(t, 1).stderr, "station_api.cert_file and key_file"))

	// This server lends its certificate, and a client that trusts it.
	lender := httptest.NewTLSServer(nil)
	t.Cleanup(lender.Close)
	key, err := x509.MarshalPKCS8PrivateKey(lender.TLS.Certificates[0].PrivateKey)
	must(t, err)
	writeFile(t, filepath.Join(g.Dir, "stations.crt"), string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: lender.Certificate().Raw})))
	writeFile(t, filepath.Join(g.Dir, "stations.key"), string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})))

	squatter, err := net.Listen("tcp", strings.TrimPrefix(lobby.URL, "http://"))
	must(t, err)
	t.Cleanup(func() { squatter.Close() })
	must(t, contains("doctor", g.command("doctor").want(t, 1).stdout, "pay stations", "is in use"))
	g.start()
	must(t, contains("the alarm", g.awaitAlarms("station"), "address already in use"))
	g.enter("KLM481")
	must(t, squatter.Close())
	g.awaitAlarms()

	lobby.search("KLM481").want(http.StatusBadRequest)
	lobby.URL = strings.Replace(lobby.URL, "http:", "https:", 1)
	response, err := lender.Client().Do(newRequest(t, lobby.Client, http.MethodGet, "/api/v1/stays?plate=KLM481", ""))
	must(t, err)
	defer response.Body.Close()
	must(t, same("the status over TLS", response.StatusCode, http.StatusOK))
}
