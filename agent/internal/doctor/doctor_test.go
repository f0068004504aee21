package doctor

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/eclipse/paho.mqtt.golang/packets"
	"github.com/warthog618/go-gpiocdev"

	"github.com/boomgate/boomgate/agent/internal/clock"
	"github.com/boomgate/boomgate/config"
)

// expect takes, for each finding, its outcome and then a part of its text.
func expect(t *testing.T, findings []Finding, want ...string) {
	t.Helper()
	if len(findings) != len(want) {
		t.Fatalf("got %v, want %q", findings, want)
	}
	for i, f := range findings {
		outcome, part, _ := strings.Cut(want[i], " ")
		if string(f.Outcome) != outcome || !strings.Contains(f.Detail+" "+f.Mend, part) || (f.Mend == "") != (f.Outcome == OK) {
			t.Errorf("got %v, want %q", f, want[i])
		}
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestClock(t *testing.T) {
	now := time.Date(2027, 3, 1, 8, 0, 0, 0, time.UTC)
	rtc := fstest.MapFS{"class/rtc/rtc0/name": {}}
	expect(t, checkClock(clock.Reading{Wall: now, Trusted: true}, now.Add(time.Hour), rtc), "ok synchronised", "ok hardware clock")
	expect(t, checkClock(clock.Reading{Wall: now}, now, fstest.MapFS{}), "warning set-ntp", "warning battery clock")
	expect(t, checkClock(clock.Reading{Wall: now}, now.Add(time.Hour), rtc)[:1], "failed written later")
	expect(t, checkClock(clock.Reading{Wall: time.Unix(60, 0)}, time.Time{}, rtc)[:1], "failed cannot be right")
	expect(t, checkClock(clock.Reading{Wall: now.AddDate(140, 0, 0)}, now, rtc)[:1], "failed cannot be right")
}

func TestDisk(t *testing.T) {
	expect(t, []Finding{judgeSpace(1 << 30), judgeSpace(100 << 20), judgeSpace(1 << 20)}, "ok 1024 MiB", "warning no pictures", "failed stops entries")
	expect(t, []Finding{judgeSync(time.Millisecond), judgeSync(80 * time.Millisecond), judgeSync(time.Second)}, "ok 1ms", "warning SSD", "failed refuse entries")

	dir := t.TempDir()
	expect(t, checkDisk(filepath.Join(dir, "not", "yet"))[:1], "ok "+dir+" can be written")
	if left, _ := os.ReadDir(dir); len(left) > 0 {
		t.Errorf("the check left %v", left)
	}
	must(t, os.WriteFile(filepath.Join(dir, "file"), nil, 0o600))
	expect(t, checkDisk(filepath.Join(dir, "file"))[:1], "failed not a directory")
}

type fakeChip map[int]string

func (fakeChip) Lines() int { return 28 }

func (c fakeChip) LineInfo(line int) (gpiocdev.LineInfo, error) {
	return gpiocdev.LineInfo{Used: c[line] != "", Consumer: c[line]}, nil
}

func TestGPIO(t *testing.T) {
	wired := wiredLines{outputs: []int{17}, inputs: []int{4}}
	expect(t, judgeLines(topic{}, fakeChip{5: "spi0"}, wired), "ok [17 4] are free")
	wired.outputs = append(wired.outputs, 28)
	expect(t, judgeLines(topic{}, fakeChip{4: "onewire"}, wired), "failed 0 to 27", `failed held by "onewire"`)

	persists := func(value string) []Finding {
		return checkGPIORelease(topic{}, fstest.MapFS{"module/pinctrl_rp1/parameters/persist_gpio_outputs": {Data: []byte(value)}})
	}
	expect(t, persists("Y\n"), "warning strict_gpiod")
	expect(t, persists("N\n"))
}

func TestPortNames(t *testing.T) {
	for path, want := range map[string]bool{"/dev/ttyUSB0": true, "/dev/ttyACM12": true, "/dev/ttyAMA0": false, "/dev/serial/by-id/ttyUSB0": false} {
		if unstable.MatchString(path) != want {
			t.Errorf("%s: want unstable to be %v", path, want)
		}
	}
	links, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	device, link := filepath.Join(links, "ttyUSB0"), filepath.Join(links, "by-path", "usb-0:1.2")
	must(t, os.WriteFile(device, nil, 0o600))
	must(t, os.Mkdir(filepath.Dir(link), 0o700))
	must(t, os.Symlink("../ttyUSB0", link))
	if got := stableName(device, links); got != link {
		t.Errorf("the stable name is %s, want %s", got, link)
	}
	expect(t, ports{}.check("camera", config.Serial{Port: link}, nil), "failed not a device")
}

// scriptedPort answers each request with the next of its replies, a byte at a time.
type scriptedPort struct {
	replies       []string
	sent, pending string
}

func (p *scriptedPort) SetReadTimeout(time.Duration) error { return nil }

func (p *scriptedPort) Write(request []byte) (int, error) {
	p.sent = string(request)
	if len(p.replies) > 0 {
		p.pending, p.replies = p.replies[0], p.replies[1:]
	}
	return len(request), nil
}

func (p *scriptedPort) Read(into []byte) (int, error) {
	n := copy(into[:1], p.pending)
	p.pending = p.pending[n:]
	return n, nil
}

func TestModbusAnswers(t *testing.T) {
	const request, allOff = "\x01\x01\x00\x00\x00\x08\x3d\xcc", "\x01\x01\x01\x00\x51\x88"
	frame := func(bytes ...byte) string { return string(sealed(bytes)) }
	for want, replies := range map[string][]string{
		"ok are off":                {allOff},
		"ok answers":                {"", "\xff" + request + "\x00" + allOff},
		"warning [7] closed":        {frame(1, 1, 1, 0x82)},
		"warning cannot report":     {frame(1, 0x81, 1)},
		"failed has those lines":    {frame(1, 0x81, 2)},
		"failed does not answer":    {request, request, request},
		"failed not a Modbus reply": {"", "", "\x01\x01\x01\x00\x51\x89"},
		"failed not a camera's":     {"", "", frame(2, 1, 1, 0) + strings.Repeat("AB123\r\n", 999)},
	} {
		port := &scriptedPort{replies: replies}
		expect(t, checkModbus(topic{}, port, config.Board{Serial: config.Serial{Baud: 9600}, Unit: 1}, wiredLines{outputs: []int{0, 7}}), want)
		if port.sent != request {
			t.Errorf("sent %x", port.sent)
		}
	}
}

func TestEachBrokerFaultHasItsOwnMend(t *testing.T) {
	for want, cause := range map[string]error{
		"DNS":           &net.OpError{Op: "dial", Err: &net.DNSError{}},
		"firewall":      &net.OpError{Op: "dial", Err: os.ErrDeadlineExceeded},
		"cert_file":     &net.OpError{Op: "remote error", Err: tls.AlertError(116)},
		"ca_file":       &tls.CertificateVerificationError{Err: x509.UnknownAuthorityError{}},
		"host name":     &tls.CertificateVerificationError{Err: x509.HostnameError{Certificate: &x509.Certificate{}}},
		"expired":       &tls.CertificateVerificationError{Err: x509.CertificateInvalidError{Reason: x509.Expired}},
		"password_file": packets.ErrorRefusedNotAuthorised,
	} {
		if mend := mendBroker(fmt.Errorf("broker: %w", cause)); !strings.Contains(mend, want) {
			t.Errorf("%v: the mend %q lacks %q", cause, mend, want)
		}
	}
}

func TestABrokerWithAnUnknownAuthorityIsExplained(t *testing.T) {
	server := httptest.NewTLSServer(nil)
	defer server.Close()
	gate := &config.Gate{ID: "north", Cloud: &config.Uplink{Broker: config.Broker{URL: "tls://" + server.Listener.Addr().String()}}}
	expect(t, checkCloud(t.Context(), gate, true), "failed set ca_file")
}
