package policy_test

import (
	"strings"
	"testing"

	"github.com/boomgate/boomgate/internal/parking/policy"
)

const lotFile = `lot = "central"
version = 5
currency = "EUR"
time_zone = "Europe/Berlin"
leave_within = "15m"
tariff = [{ steps = [{ every = "1h", price = "2.50" }] }]
`

// parse reads lotFile with pairs of texts replaced.
func parse(t *testing.T, edits ...string) *policy.Policy {
	t.Helper()
	p, err := policy.Parse("lot.toml", []byte(strings.NewReplacer(edits...).Replace(lotFile)))
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestWhichFileMayFollow(t *testing.T) {
	for _, test := range []struct {
		next    *policy.Policy
		refusal string
	}{
		{parse(t, "\n", " # a comment\r\n"), ""},
		{parse(t, "= 5", "= 6", "2.50", "3.00"), ""},
		{parse(t, "= 5", "= 4"), "version: 4 is older than 5"},
		{parse(t, "2.50", "3.00"), "version: 5 is already in force with other settings; raise it to 6"},
		{parse(t, "= 5", "= 6", "central", "airport"), `lot: the file is for "airport"`},
	} {
		err := parse(t).CheckNext(test.next)
		if (err == nil) != (test.refusal == "") || err != nil && !strings.HasPrefix(err.Error(), test.refusal) {
			t.Errorf("got %v, want %q", err, test.refusal)
		}
		if err := policy.None().CheckNext(test.next); err != nil {
			t.Errorf("a first file was refused: %v", err)
		}
	}
}

func TestATariffsHashFollowsItsPricesAlone(t *testing.T) {
	hash := parse(t).Hash
	if other := parse(t, "= 5", "= 6", "15m", "20m", `"2.50"`, "2.5", "1h", "60m"); other.Hash != hash {
		t.Errorf("the same prices have another hash: %s", other.Rules)
	}
	if parse(t, "2.50", "2.51").Hash == hash || parse(t, "EUR", "CHF").Hash == hash {
		t.Error("other prices have the same hash")
	}
}
