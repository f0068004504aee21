package outbound

import (
	"net/http"
	"strings"
	"testing"
	"time"
)

// These tests only pass strings to the checks, so nothing is dialled even if a check is broken.

func TestWhichURLsADestinationMayHave(t *testing.T) {
	for url, fault := range map[string]string{
		"https://ops.example.com/hook?key=1": "",
		"http://127.0.0.1:9000":              "",
		"http://10.0.0.7/in":                 "",
		"":                                   "must look like",
		"ops.example.com/hook":               "must look like",
		"ftp://ops.example.com":              "must look like",
		"https://ops.example.com/\n":         "must look like",
		"https://me:secret@ops.example.com":  "credentials",
		"http://169.254.169.254/latest":      "link-local",
		"http://[fe80::1%25eth0]/":           "link-local",
		"http://[::ffff:169.254.0.1]/":       "link-local",
		"http://0.0.0.0/":                    "link-local",
		"https://ops.example.com/" + strings.Repeat("a", maxURL): "limit",
	} {
		if err := CheckURL(url); (err == nil) != (fault == "") || err != nil && !strings.Contains(err.Error(), fault) {
			t.Errorf("%.60q: got %v, want %q", url, err, fault)
		}
	}
}

func TestWhichAddressesMayBeDialled(t *testing.T) {
	for address, allowed := range map[string]bool{
		"127.0.0.1:80": true, "192.0.2.1:443": true, "[2001:db8::1]:443": true, "[64:ff9b::192.0.2.1]:443": true,
		"169.254.169.254:80": false, "[::ffff:169.254.169.254]:80": false, "[64:ff9b::a9fe:a9fe]:80": false, "[fe80::1%eth0]:80": false,
		"[fd00:ec2::254]:80": false, "100.100.100.200:80": false, "224.0.0.1:80": false, "[::]:80": false, "name:80": false,
	} {
		if err := checkDial("tcp", address, nil); (err == nil) != allowed {
			t.Errorf("%s: got %v", address, err)
		}
	}
}

func TestWhatAnAnswerMeans(t *testing.T) {
	now := time.Date(2026, 3, 1, 8, 0, 0, 0, time.UTC)
	type meaning struct {
		taken, refuses, overloaded bool
		wait                       time.Duration
	}
	for _, c := range []struct {
		status     int
		retryAfter string
		want       meaning
	}{
		{204, "", meaning{taken: true}},
		{307, "", meaning{}}, {401, "", meaning{}}, {404, "", meaning{}}, {500, "", meaning{}}, {503, "-1", meaning{}},
		{400, "", meaning{refuses: true}}, {409, "", meaning{refuses: true}}, {410, "", meaning{refuses: true}}, {422, "", meaning{refuses: true}},
		{429, "soon", meaning{overloaded: true}},
		{503, "7", meaning{overloaded: true, wait: 7 * time.Second}},
		{429, now.Add(time.Minute).Format(http.TimeFormat), meaning{overloaded: true, wait: time.Minute}},
	} {
		answer := Answer{Status: c.status, RetryAfter: c.retryAfter}
		wait, overloaded := answer.Overloaded(now)
		if got := (meaning{answer.Err() == nil, answer.Refuses(), overloaded, wait}); got != c.want {
			t.Errorf("%+v: got %+v, want %+v", answer, got, c.want)
		}
	}
}
