package health_test

import (
	"context"
	"net"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/boomgate/boomgate/agent/internal/gatetest"
	"github.com/boomgate/boomgate/agent/internal/health"
	"github.com/boomgate/boomgate/internal/parking/alarm"
)

func TestWatchdog(t *testing.T) {
	socket := &net.UnixAddr{Net: "unixgram", Name: filepath.Join(t.TempDir(), "n")}
	systemd := gatetest.Must(net.ListenUnixgram(socket.Net, socket))
	defer systemd.Close()
	gatetest.Check(t, systemd.SetDeadline(time.Now().Add(30*time.Second)))
	t.Setenv("NOTIFY_SOCKET", socket.Name)
	t.Setenv("WATCHDOG_USEC", "15000")
	t.Setenv("WATCHDOG_PID", "")
	next := func() string {
		buffer := make([]byte, 1024)
		return string(buffer[:gatetest.Must(systemd.Read(buffer))])
	}
	nextOtherThan := func(repeated string) string {
		for {
			if message := next(); message != repeated {
				return message
			}
		}
	}

	var stalest atomic.Int64
	monitor := health.Monitor{Stalest: func() time.Duration { return time.Duration(stalest.Load()) }, Alarms: alarm.NewSet(func(alarm.Alarm, bool) {})}
	monitor.Alarms.Raise(alarm.Alarm{Code: alarm.Camera, Text: "gone\nWATCHDOG=trigger"})
	expectHealth := func(want int) {
		answer := httptest.NewRecorder()
		if monitor.ServeHTTP(answer, nil); answer.Code != want {
			t.Errorf("/healthz gave %d, want %d", answer.Code, want)
		}
	}
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	go monitor.Run(ctx)

	const status = `STATUS=Alarms: 1, first "gone\nWATCHDOG=trigger"`
	const fed, stuck = "WATCHDOG=1\n" + status, "STATUS=a lane has been stuck for 9s"
	got := []string{next(), next()}
	expectHealth(http.StatusOK)
	stalest.Store(int64(9 * time.Second))
	got = append(got, nextOtherThan(fed), next())
	expectHealth(http.StatusServiceUnavailable)
	stop()
	got = append(got, nextOtherThan(stuck))
	if want := []string{"READY=1\n" + status, fed, stuck, stuck, "STOPPING=1"}; strings.Join(got, "|") != strings.Join(want, "|") {
		t.Errorf("systemd heard %q, want %q", got, want)
	}
}
