package baypage

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/boomgate/boomgate/cloud/internal/ledger"
	"github.com/boomgate/boomgate/cloud/internal/phone"
	"github.com/boomgate/boomgate/internal/parking/policy"
)

func TestALotFileIsKeptFromTheEndOfASlowReading(t *testing.T) {
	v, lots := newVenue(t), &recentLots{}
	wantName := func(askedAt time.Time, name string) {
		t.Helper()
		visit := &phone.Visit{Site: phone.NewSite(v.options), R: httptest.NewRequest(http.MethodGet, v.path, nil), Ctx: t.Context(), Now: askedAt}
		visit.R.SetPathValue("lot", "central")
		if v.must(lots.find(visit)); visit.Lot.Name != name {
			t.Fatalf("the lot is %q, want %q", visit.Lot.Name, name)
		}
	}
	wantName(v.now.Add(-4*lotFor), "Central Car Park")

	renamed, err := policy.Parse("lot.toml", []byte("lot = 'central'\n"+strings.NewReplacer("version = 1", "version = 2", "Central Car Park", "Station").Replace(lotKeys)))
	v.must(err)
	_, err = v.options.Ledger.Publish(t.Context(), ledger.Edit{File: renamed})
	v.must(err)
	v.pass(lotFor - time.Millisecond)
	wantName(v.now, "Central Car Park")
	v.pass(time.Millisecond)
	wantName(v.now, "Station")
}
