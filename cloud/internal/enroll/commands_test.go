package enroll_test

import (
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"testing"

	"github.com/boomgate/boomgate/internal/pki"
	"github.com/boomgate/boomgate/internal/sim/rig"
)

func TestTheCommandsListAndExplain(t *testing.T) {
	s := newSite(t)
	s.gate("central", "north")
	s.user("ops", "central")
	s.run("gate", "revoke", "north", "--lot", "central")
	for pattern, args := range map[string][]string{
		`\nnorth +central +false`:             {"gate", "list"},
		`\n[0-9a-f]{16}( +\d{4}-\S+){3}\n$`:   {"gate", "certificates", "north", "--lot", "central"},
		`\nops +central +\d{4}-`:              {"mqtt", "list"},
		`^bge1_[\w-]+\n$`:                     {"gate", "token", "north", "--lot", "central"},
		`-i boomgate-user-new --cafile /.*\n`: {"mqtt", "add", "new", "--lots", "mall", "--lots", "central", "--dir", t.TempDir()},
	} {
		if output := s.run(args...); !regexp.MustCompile(pattern).MatchString(output) {
			t.Errorf("%q printed:\n%s", args, output)
		}
	}
	for cause, args := range map[string][]string{
		`belongs to another lot`: {"gate", "add", "north", "--lot", "mall"},
		`no gate "north"`:        {"gate", "token", "north", "--lot", "mall"},
		`404`:                    {"gate", "revoke", "north", "--lot", "mall"},
		`is no gate`:             {"gate", "certificates", "north", "--lot", "mall"},
		`query.hours`:            {"gate", "token", "north", "--lot", "central", "--hours", "721"},
		`no lot "nowhere"`:       {"mqtt", "set", "ops", "--lots", "nowhere"},
		`lots: `:                 {"mqtt", "set", "ops", "--lots", "+"},
		`path.name`:              {"mqtt", "add", "a\nuser b", "--lots", "mall", "--dir", t.TempDir()},
	} {
		wantError(t, errorOf(s.try(args...)), cause)
	}
}

func TestAnAdminOfOneLotManagesOnlyItsMQTTUsers(t *testing.T) {
	s := newSite(t)
	s.user("theirs", "mall")
	s.run("mqtt", "set", "shared", "--lots", "mall", "--lots", "central")
	admin := s.Client
	admin.Token = got(rig.Call[struct{ Token string }](t.Context(), s.Client, http.MethodPost, "/tokens", []byte(`{"name":"local","role":"admin","lots":["central"]}`)))(t).Token
	got(rig.Call[rig.Nothing](t.Context(), admin, http.MethodPut, "/mqtt-users/ours", []byte(`{"lots":["central"]}`)))(t)

	request := fmt.Sprintf(`{"request":%q}`, got(pki.NewRequest(got(pki.NewKey())(t)))(t))
	for _, c := range []struct {
		method, path, body string
		status             int
	}{
		{http.MethodPut, "/mqtt-users/ours", `{"lots":["central","mall"]}`, http.StatusForbidden},
		{http.MethodPut, "/mqtt-users/theirs", `{"lots":["central"]}`, http.StatusConflict},
		{http.MethodDelete, "/mqtt-users/shared", "", http.StatusNotFound},
		{http.MethodPost, "/mqtt-users/shared/certificate", request, http.StatusNotFound},
		{http.MethodPost, "/mqtt-users/ours/certificate", `{"request":"nonsense"}`, http.StatusUnprocessableEntity},
		{http.MethodPost, "/mosquitto", request, http.StatusForbidden},
	} {
		_, err := rig.Call[rig.Nothing](t.Context(), admin, c.method, c.path, []byte(c.body))
		if refusal, ok := errors.AsType[*rig.StatusError](err); !ok || refusal.Status != c.status {
			t.Errorf("%s %s gave %v, want %d", c.method, c.path, err, c.status)
		}
	}
	if seen := got(rig.Get[struct{ Users []struct{ Name string } }](t.Context(), admin, "/mqtt-users"))(t).Users; len(seen) != 1 || seen[0].Name != "ours" {
		t.Errorf("the admin sees %v", seen)
	}
}
