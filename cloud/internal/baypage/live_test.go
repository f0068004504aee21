package baypage

import (
	"bufio"
	"context"
	"fmt"
	"iter"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/cloud/internal/bays"
)

func TestAStreamSendsTheMapThenChangedRowsAndEndsWithTheSale(t *testing.T) {
	v := newVenue(t)
	server := httptest.NewServer(v.pages)
	t.Cleanup(server.Close)
	watch := func() func(want string) {
		request, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, server.URL+v.path+"/map", nil)
		request.Header.Set("Accept", "text/event-stream")
		response, err := server.Client().Do(request)
		v.must(err)
		t.Cleanup(func() { response.Body.Close() })
		lines := bufio.NewScanner(response.Body)
		return func(want string) {
			t.Helper()
			for lines.Scan() && !strings.HasPrefix(lines.Text(), "data: ") {
				continue
			}
			if got := lines.Text(); !strings.Contains(got, want) || want == "" && got != "" {
				t.Fatalf("the stream says %q, want %q", got, want)
			}
		}
	}
	early := watch()
	early(`["ffxfffffff","ffffffffff","ffffffffff"]`)
	v.driver().hold("B2")
	early(`["","fhffffffff",""]`)
	watch()(`["ffxfffffff","fhffffffff","ffffffffff"]`)
	_, err := v.sales.CancelSlot(t.Context(), v.slot.ID)
	v.must(err)
	early(`"state":"cancelled"`)
	early("")
}

func TestAnAudienceIsBoundedAndSharesOneReader(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		reading := 0
		a := newAudience(func(ctx context.Context, _ uuid.UUID) iter.Seq2[*bays.Map, error] {
			return func(yield func(*bays.Map, error) bool) {
				reading++
				for n := 0; ctx.Err() == nil && yield(&bays.Map{State: bays.SlotOnSale, Rows: []string{"f", fmt.Sprint(n)}}, nil); n++ {
					continue
				}
				reading--
			}
		})
		var leaving []func()
		join := func(client string) *show {
			s, leave := a.join(uuid.Nil, client)
			if s != nil {
				leaving = append(leaving, leave)
			}
			return s
		}
		for range maxWatchersPerClient + 1 {
			join("greedy")
		}
		if len(leaving) != maxWatchersPerClient {
			t.Errorf("one client has %d streams", len(leaving))
		}
		s := join("slow")
		for n := range maxWatchers {
			join(fmt.Sprint(n))
		}
		synctest.Wait()
		if len(leaving) != maxWatchers || reading != 1 {
			t.Errorf("%d watch, and %d read", len(leaving), reading)
		}
		seen := s.latest.Load()
		time.Sleep(4*pace + 1)
		if got := string(s.latest.Load().after(seen)); !strings.Contains(got, `["f","4"]`) {
			t.Errorf("a slow watcher is sent %s", got)
		}
		for _, leave := range leaving {
			leave()
		}
		time.Sleep(2 * pace)
		if reading+len(a.shows)+len(a.byClient)+a.total != 0 {
			t.Errorf("with nobody left, %d read for %+v", reading, a)
		}
	})
}
