package console_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/cookiejar"
	"strings"
	"testing"
	"time"

	"github.com/boomgate/boomgate/cloud"
	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/internal/configfile"
	"github.com/boomgate/boomgate/internal/sim/rig"
	"github.com/boomgate/boomgate/sync/link"
	"github.com/boomgate/boomgate/sync/wire"
)

const officePassword = "a long enough password"

// office is a real cloud, whose gates are played by the test.
type office struct {
	rig.Cloud
	t       *testing.T
	session link.Session
	// lanes is the last message of each gate that is online.
	lanes map[string]link.Message
}

// officeLink hands the test the cloud's ear, and drops what the cloud says.
type officeLink chan link.Session

func (l officeLink) Run(ctx context.Context, session link.Session) {
	session.Up()
	l <- session
	<-ctx.Done()
}

func (officeLink) Send(link.Message) {}

func openOffice(t *testing.T) *office {
	t.Helper()
	o, dir, connected := &office{t: t, lanes: map[string]link.Message{}}, t.TempDir(), make(officeLink, 1)
	file, err := rig.WriteCloudFile(dir, "")
	o.must(err)
	settings, err := configfile.Load(file, config.ParseCloud)
	o.must(err)
	addresses, stop, err := rig.Embed(func(ctx context.Context, ready func(cloud.Addresses)) error {
		log := slog.New(slog.NewTextHandler(t.Output(), &slog.HandlerOptions{Level: slog.LevelError}))
		return cloud.Run(ctx, cloud.Options{Cloud: settings, Link: connected, Logger: log, Ready: ready})
	})
	o.must(err)
	t.Cleanup(func() { o.must(stop()) })
	o.Cloud, err = rig.DialCloud("http://"+addresses.API.String(), dir)
	o.must(err)
	o.session = <-connected
	return o
}

func (o *office) must(err error) {
	o.t.Helper()
	if err != nil {
		o.t.Fatal(err)
	}
}

func (o *office) api(method, path, body string) {
	o.t.Helper()
	_, err := rig.Call[rig.Nothing](o.t.Context(), o.Client, method, path, []byte(body))
	o.must(err)
}

// report has a gate say that it is online, with a status and some lanes.
func (o *office) report(status wire.GateStatus, lanes ...wire.LiveLane) {
	o.t.Helper()
	status.Online = true
	up, err := wire.Message{Live: &wire.LiveLanes{Lanes: append([]wire.LiveLane{}, lanes...)}}.Encode()
	o.must(err)
	o.lanes[status.Gate] = link.Message{Topic: wire.Up.Topic(status.Gate), Payload: up}
	o.session.Receive(o.lanes[status.Gate])
	payload, err := json.Marshal(status)
	o.must(err)
	o.session.Receive(link.Message{Topic: wire.Status.Topic(status.Gate), Payload: payload})
}

// lose has the broker publish a gate's will.
func (o *office) lose(gate string) {
	delete(o.lanes, gate)
	o.session.Receive(link.Message{Topic: wire.Status.Topic(gate), Payload: fmt.Appendf(nil, `{"gate":%q,"online":false}`, gate)})
}

// keepTalking has the gates speak again, or the cloud would take them for gone in a test that runs slowly.
func (o *office) keepTalking() {
	for _, lanes := range o.lanes {
		o.session.Receive(lanes)
	}
}

// reader is a browser with no script.
type reader struct {
	*office
	client *http.Client
	token  string
}

func (o *office) stranger() reader {
	jar, _ := cookiejar.New(nil) // It never fails.
	return reader{office: o, client: &http.Client{Jar: jar, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}}
}

func (o *office) signedIn(name, role string, lots ...string) reader {
	o.t.Helper()
	o.must(o.PutAccount(o.t.Context(), name, officePassword, role, lots...))
	r := o.stranger()
	if got := r.fetch(http.MethodPost, "/api/v1/session", fmt.Sprintf(`{"name":%q,"password":%q}`, name, officePassword)); got.status != http.StatusOK {
		o.t.Fatalf("%s cannot sign in: %s", name, got.text)
	}
	return r
}

// holding spares the hashing of a password.
func (o *office) holding(role, lot string) reader {
	o.t.Helper()
	made, err := rig.Call[struct{ Token string }](o.t.Context(), o.Client, http.MethodPost, "/tokens",
		fmt.Appendf(nil, `{"name":"%[1]s-%[2]s","role":%[1]q,"lots":[%[2]q]}`, role, lot))
	o.must(err)
	r := o.stranger()
	r.token = made.Token
	return r
}

func (o *office) root() reader {
	r := o.stranger()
	r.token = o.Token
	return r
}

func (r reader) begin(method, path, body, accept string) *http.Response {
	r.t.Helper()
	ctx, cancel := context.WithTimeout(r.t.Context(), time.Minute)
	r.t.Cleanup(cancel)
	request, err := http.NewRequestWithContext(ctx, method, r.URL+path, strings.NewReader(body))
	r.must(err)
	request.Header.Set("Accept", accept)
	if r.token != "" {
		request.Header.Set("Authorization", "Bearer "+r.token)
	}
	response, err := r.client.Do(request)
	r.must(err)
	return response
}

type fetched struct {
	status int
	header http.Header
	text   string
}

func (r reader) fetch(method, path, body string) fetched {
	r.t.Helper()
	response := r.begin(method, path, body, "*/*")
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	r.must(err)
	return fetched{response.StatusCode, response.Header, string(text)}
}

// sees waits until a page has every text, and returns it.
func (r reader) sees(path string, texts ...string) (page string) {
	r.t.Helper()
	r.must(rig.Await(r.t.Context(), 20*time.Second, func() error {
		r.keepTalking()
		page = r.fetch(http.MethodGet, path, "").text
		for _, text := range texts {
			if !strings.Contains(page, text) {
				return fmt.Errorf("%s lacks %q:\n%s", path, text, page)
			}
		}
		return nil
	}))
	return page
}
