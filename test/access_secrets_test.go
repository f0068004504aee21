package test

import (
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/crypto/bcrypt"

	"github.com/boomgate/boomgate/internal/signing"
	"github.com/boomgate/boomgate/internal/sim/rig"
	"github.com/boomgate/boomgate/internal/sim/stripe"
)

// secretWord is in every secret that a test here chooses for itself.
const secretWord = "HUSHHUSH"

func TestNoSecretShowsInLogsStatusMetricsOrErrors(t *testing.T) {
	t.Parallel()
	s, bank := newSite(t), stripe.Start()
	t.Cleanup(bank.Close)
	hangsUp := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }))
	t.Cleanup(hangsUp.Close)
	writeFile(t, filepath.Join(s.dir, "broker.password"), "broker-"+secretWord)
	broker := fmt.Sprintf("broker = %q\nusername = 'boomgate'\npassword_file = %q\n", startLoneBroker(t), filepath.Join(s.dir, "broker.password"))
	checkout, err := bank.Table(s.dir)
	must(t, err)
	database := strings.Replace(regexp.MustCompile(`\[database\]\n.*`).FindString(s.cloudTables()), "@", ":database-"+secretWord+"@", 1)
	file, err := rig.WriteCloudFile(s.dir, "[mqtt]\n"+broker+checkout+database)
	must(t, err)
	s.CloudProcess, err = rig.StartCloud(t.Context(), append(program("boomgate-cloud"), "--debug"), file)
	must(t, err)
	supervise(t, "the cloud", s.Process)

	pinHash, err := bcrypt.GenerateFromPassword([]byte("482913"), bcrypt.MinCost)
	must(t, err)
	staff := func(hash string) string {
		return fmt.Sprintf("[[validation]]\nid = 'cinema'\nname = 'Cinema'\ntime = '1h'\n[[staff]]\nname = 'Mei'\npin_hash = %s", hash)
	}
	s.putLot(rig.Lot{Keys: staff(fmt.Sprintf("%q", pinHash))})
	s.register("north")
	g := newGate(t, rig.Wiring{Gate: "north", Uplink: "[cloud]\n" + broker})
	station, _ := g.wireStations("")
	g.GateProcess, err = rig.StartGate(t.Context(), append(program("boomgate"), "--debug"), g.GateFile)
	must(t, err)
	supervise(t, "the gate", g.Process)

	shown := map[string]string{}
	api := func(by rig.Client, route, body string, args ...any) answer {
		method, path, _ := strings.Cut(route, " ")
		a := call(t, by, method, "/api/v1"+path, fmt.Sprintf(body, args...))
		if a.status/100 != 2 {
			shown["the errors"] += a.body
		}
		return a
	}
	hook, password, stranger := signing.NewSecret(), "password-"+secretWord, rig.Client{URL: s.URL}
	api(s.Client, "PUT /webhooks/chat", `{"url":"%s/%s?key=%[2]s","secret":%q}`, hangsUp.URL, secretWord, hook).want(http.StatusOK)
	api(s.Client, "PUT /accounts/mei", `{"role":"admin","all_lots":true,"password":%q}`, password).want(http.StatusOK)
	cookie, err := http.ParseSetCookie(api(stranger, "POST /session", `{"name":"mei","password":%q}`, password).want(http.StatusOK).header.Get("Set-Cookie"))
	must(t, err)
	token := decode[struct{ Token string }](t, api(s.Client, "POST /tokens", `{"name":"robot","role":"viewer","all_lots":true}`).want(http.StatusOK).body).Token
	shop := decode[struct{ URL string }](t, api(s.Client, "POST /lots/central/validations/cinema/link", "").want(http.StatusOK).body).URL
	get(t, stranger, shop)
	g.awaitVersion(1)
	g.enter("KLM481")
	api(s.Client, "POST /orders/"+s.order("KLM481").ID+"/checkout", `{"return_url":"https://pay.example/"}`).want(http.StatusOK)
	s.pay("KLM481")
	station.awaitGate()

	api(stranger, "POST /session", `{"name":%q,"password":%[1]q}`, password).want(http.StatusUnauthorized)
	api(rig.Client{URL: s.URL, Token: "stale-" + secretWord}, "GET /lots", "").want(http.StatusUnauthorized)
	api(rig.Client{URL: station.URL, Token: "stale-" + secretWord}, "GET /stays?plate=KLM481", "").want(http.StatusUnauthorized)
	api(rig.Client{URL: s.URL, Token: token}, "GET /lots/central/config", "").want(http.StatusForbidden)
	for _, body := range []string{`{"url":"https://me:%s@%s/"}`, `{"secret":"whsec_%s!","url":"https://%s/"}`, `{"secret":"%[1]s"}`, `{"url":"%[1]s`} {
		refusal := api(s.Client, "PUT /webhooks/bad", body, secretWord, hangsUp.Listener.Addr())
		must(t, same("the class of the answer to "+body, refusal.status/100, 4))
	}
	for _, hash := range []string{`"` + secretWord + `"`, `"` + string(pinHash), string(pinHash), `["` + string(pinHash) + `"]`} {
		api(s.Client, "PUT /lots/central/config", "%s", rig.Lot{Version: 2, Keys: staff(hash)}.Text()).want(http.StatusUnprocessableEntity)
	}
	eventually(t, func() error { return contains("/notify", get(t, s.Client, "/api/v1/notify"), "EOF") })

	for _, path := range []string{"notify", "alarms", "gates", "lots", "lots/central/config/versions", "deliveries?state=owed", "set-aside", "audit", "accounts", "tokens"} {
		shown[path] = get(t, s.Client, "/api/v1/"+path)
	}
	shown["the cloud's metrics"], shown["the gate's metrics"], shown["the gate's status"] = get(t, stranger, "/metrics"), get(t, g.Client, "/metrics"), get(t, g.Client, "/api/v1/status")
	must(t, g.Stop())
	must(t, s.Stop())
	shown["the cloud's log"], shown["the gate's log"] = s.Log(), g.Log()
	for place, text := range shown {
		for _, secret := range []string{
			secretWord, s.Token, string(s.NoticeSecret), string(hook), token, cookie.Value, path.Base(shop), string(pinHash[7:]), station.Token, stripe.Key, stripe.WebhookSecret,
		} {
			if strings.Contains(text, secret) {
				t.Errorf("%q shows in %s:\n%s", secret, place, text)
			}
		}
	}
}

func TestACloudThatCannotStartKeepsItsPasswordsToItself(t *testing.T) {
	t.Parallel()
	notADatabase := httptest.NewUnstartedServer(nil)
	notADatabase.Config.ConnState = func(c net.Conn, _ http.ConnState) { c.Close() }
	notADatabase.Start()
	t.Cleanup(notADatabase.Close)
	for tables, cause := range map[string]string{
		"[database]\nurl = 'postgres://me:%s@%s/ledger'":                              "cannot open the ledger",
		"[database]\nurl = 'postgres://me:%s/x%%zz@%s/ledger'":                        "database.url must look like",
		"[database]\nurl = 'postgres://me@%[2]s/ledger?sslmode=maybe&password=%[1]s'": "database.url must look like",
		"[database]\nurl = 'mysql://me:%s@%s/ledger'":                                 "database.url: must start with",
		"[database]\nurl = 'postgres://me:%s@%s/ledger":                               "not valid TOML",
		"[mqtt]\nbroker = 'tcp://me:%s@%s'":                                           "mqtt.broker",
	} {
		file, err := rig.WriteCloudFile(t.TempDir(), fmt.Sprintf(tables, secretWord, notADatabase.Listener.Addr()))
		must(t, err)
		result := run(t, program("boomgate-cloud")[0], "--debug", "run", "--config", file).want(t, 1)
		if said := result.stdout + result.stderr; !strings.Contains(said, cause) || strings.Contains(said, secretWord) {
			t.Errorf("%s: want %q and no password: %s", tables, cause, said)
		}
	}
}
