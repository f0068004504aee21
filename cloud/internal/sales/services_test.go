//go:build services

package sales_test

import (
	"context"
	"log"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/boomgate/boomgate/cloud/internal/bays"
	"github.com/boomgate/boomgate/cloud/internal/ledger"
	"github.com/boomgate/boomgate/cloud/internal/redisholds"
	"github.com/boomgate/boomgate/cloud/internal/sales"
	"github.com/boomgate/boomgate/internal/parking/alarm"
	"github.com/boomgate/boomgate/internal/sim/services"
)

var postgres *services.Postgres

func TestMain(m *testing.M) {
	var err error
	if postgres, err = services.StartTestPostgres(context.Background()); err != nil {
		log.Fatal(err)
	}
	m.Run()
	if err := postgres.Close(); err != nil {
		log.Fatal(err)
	}
}

var backEnds = map[string]func(*testing.T) backEnd{
	"PostgreSQL": onPostgres,
	"Redis":      func(t *testing.T) backEnd { return startRedis(t).before(onSQLite(t)) },
}

func onPostgres(t *testing.T) backEnd {
	return backEnd{database: ledger.Options{URL: got(postgres.NewDatabase(t.Context()))(t)}, copyOf: func(from ledger.Options) ledger.Options {
		return ledger.Options{URL: got(postgres.CopyDatabase(t.Context(), from.URL))(t)}
	}}
}

type redisServer struct {
	*services.Redis
	t *testing.T
}

func startRedis(t *testing.T) redisServer {
	server := got(services.StartRedis(t.Context()))(t)
	t.Cleanup(func() { must(t, server.Close()) })
	return redisServer{server, t}
}

func (r redisServer) do(command ...any) any {
	client := redis.NewClient(got(redis.ParseURL(r.URL))(r.t))
	defer client.Close()
	return got(client.Do(r.t.Context(), command...).Result())(r.t)
}

func (r redisServer) before(b backEnd) backEnd {
	b.redisURL = r.URL
	b.upset = func(pick int) {
		if r.Kill(); pick%3 > 0 {
			must(r.t, r.Restart(r.t.Context()))
		}
	}
	return b
}

func newRedisShop(t *testing.T) (*shop, redisServer) {
	t.Parallel()
	server := startRedis(t)
	return newShop(t, server.before(onSQLite(t))), server
}

func TestRedisAloneKeepsTheContract(t *testing.T) {
	t.Parallel()
	for name, test := range contract {
		t.Run(name, func(t *testing.T) {
			s, _ := newRedisShop(t)
			test(t, keeper{s.Redis, s})
		})
	}
}

func TestRedisKeysNameTheirSlotAndExpire(t *testing.T) {
	s, server := newRedisShop(t)
	got(s.Hold(t.Context(), sales.Request{Slot: s.slot.ID, Picks: picks("A1", "A2"), Client: "192.0.2.7"}))(t)
	keys := server.do("SCAN", 0, "COUNT", 100).([]any)[1].([]any)
	want(t, "keys", len(keys), 2)
	for _, key := range keys {
		millis := server.do("PTTL", key).(int64)
		life := time.Duration(millis) * time.Millisecond
		if name := key.(string); !strings.Contains(name, s.slot.ID.String()) || strings.Contains(name, "192.0.2.7") || life < holdFor/2 || life > holdFor+time.Second {
			t.Errorf("%s lives for %v", name, life)
		}
	}
}

func TestAFlushLosesNoHoldAndSellsNothingTwice(t *testing.T) {
	s, server := newRedisShop(t)
	s.buy("A1")
	held := s.hold("A2")
	server.do("FLUSHALL")
	wantRefusal(t, errorOf(s.try("A1")), bays.Taken)
	wantRefusal(t, errorOf(s.try("A2", "A3")), bays.Taken)
	s.pass(sales.MendEvery)
	s.wantMap("shff ffff")
	keeper{s.Redis, s}.wantHeld("A2")
	want(t, "honoured", s.settle(noticeFor(held)).Honoured, true)
	s.wantMap("ssff ffff")
	keeper{s.Redis, s}.wantHeld()
}

func TestAHoldThatWasNeverStoredIsTakenOutOfRedis(t *testing.T) {
	s, _ := newRedisShop(t)
	keeper{s.Redis, s}.take("", "A1")
	s.wantMap("hfff ffff")
	wantRefusal(t, errorOf(s.try("A1")), bays.Taken)
	s.pass(sales.MendEvery)
	s.hold("A1")
}

func TestSalesGoOnWhileRedisFails(t *testing.T) {
	t.Parallel()
	for name, trouble := range map[string]struct{ begin, end func(redisServer) }{
		"dead": {redisServer.Kill, func(r redisServer) { must(r.t, r.Restart(r.t.Context())) }},
		"hung": {func(r redisServer) { must(r.t, r.Hang()) }, redisServer.Resume},
		"full": {func(r redisServer) { r.do("CONFIG", "SET", "maxmemory", 1) }, func(r redisServer) { r.do("CONFIG", "SET", "maxmemory", 0) }},
	} {
		t.Run(name, func(t *testing.T) {
			s, server := newRedisShop(t)
			paying, leaving := s.hold("A1"), s.hold("A2")
			trouble.begin(server)
			s.WaitForRedis(200 * time.Millisecond)
			s.hold("A3")
			want(t, "the alarm", s.Alarms.Stands(alarm.Redis, ""), true)
			// Nobody else may be kept waiting.
			s.WaitForRedis(time.Hour)
			wantRefusal(t, errorOf(s.try("A1")), bays.Taken)
			want(t, "honoured", s.settle(noticeFor(paying)).Honoured, true)
			got(s.Release(t.Context(), leaving.ID))(t)
			s.wantMap("sfhf ffff")
			s.WaitForRedis(200 * time.Millisecond)
			must(t, s.Tend(t.Context()))
			want(t, "the alarm", s.Alarms.Stands(alarm.Redis, ""), true)

			trouble.end(server)
			s.WaitForRedis(time.Minute)
			must(t, s.Tend(t.Context()))
			want(t, "the alarm", s.Alarms.Stands(alarm.Redis, ""), false)
			got(s.FreshMap(t.Context(), s.slot.ID))(t)
			s.pass(sales.MendEvery)
			s.wantMap("sfhf ffff")
			keeper{s.Redis, s}.wantHeld("A3")
		})
	}
}

func TestABadRedisURLIsNotQuoted(t *testing.T) {
	if _, err := redisholds.Open("redis://:hunter2%zz@127.0.0.1", time.Now); err == nil || strings.Contains(err.Error(), "hunter2") {
		t.Fatalf("got %v", err)
	}
}
