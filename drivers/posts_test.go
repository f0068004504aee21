package drivers_test

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/boomgate/boomgate/drivers"
	"github.com/boomgate/boomgate/drivers/internal/contract"
)

const formType = "multipart/form-data; boundary=b"

func part(name, content string) string {
	return fmt.Sprintf("--b\r\nContent-Disposition: form-data; name=%q\r\n\r\n%s\r\n", name, content)
}

func now() string { return time.Now().Format(time.RFC3339Nano) }

func (s *station) url() string {
	return fmt.Sprintf("http://%s/%s/%s", s.Address, s.Username, s.Password)
}

func post(t *testing.T, url, contentType, body string, wantStatus int) {
	t.Helper()
	response, err := http.Post(url, contentType, strings.NewReader(body))
	contract.Must(t, err)
	defer response.Body.Close()
	if reply, _ := io.ReadAll(response.Body); response.StatusCode != wantStatus {
		t.Fatalf("got %s: %s, want %d", response.Status, reply, wantStatus)
	}
}

func TestOnlyTheCamerasOwnLoginIsTaken(t *testing.T) {
	t.Parallel()
	s := newStation(t, "json", freeAddress(t), "")
	other := newStation(t, "axis", s.Address, "")
	running := s.run()
	other.run()
	body := fmt.Sprintf(`{"plate":"AB123","time":%q}`, now())
	for _, path := range []string{"/", "/json", "/json/", "/json/" + other.Password, "/nobody/" + s.Password, "/json/" + s.Password[:12]} {
		post(t, "http://"+s.Address+path, "", body, http.StatusUnauthorized)
	}
	// A bare document with the type that curl gives it.
	post(t, s.url(), "application/x-www-form-urlencoded", strings.Replace(body, "AB123", "CD456", 1), http.StatusOK)
	running.ExpectPlates("CD456")
}

func TestBadBodiesAreRefusedAndNotQuoted(t *testing.T) {
	t.Parallel()
	s := newStation(t, "vzenith", freeAddress(t), "")
	running := s.run()
	for _, test := range []struct {
		contentType, body, trouble string
		status                     int
	}{
		{"application/json", strings.Repeat(" ", 8<<20+1), "limit of 8 MiB", http.StatusRequestEntityTooLarge},
		{formType, "--b\r\npass_wd s3cr3t\r\n\r\n", "well-formed", http.StatusBadRequest},
		{formType, strings.Repeat(part("pass_wd", "s3cr3t"), 65) + "--b--", "limit of 64 fields", http.StatusBadRequest},
		{formType, part("pass_wd", "s3cr3t"), "cut short", http.StatusBadRequest},
		{formType, part("image", strings.Repeat("x", 8<<20)) + "--b--", "limit of 8 MiB", http.StatusRequestEntityTooLarge},
		{"text/plain", "pass_wd=s3cr3t", "not Vzenith's JSON", http.StatusBadRequest},
	} {
		post(t, s.url(), test.contentType, test.body, test.status)
		running.AwaitTrouble(test.trouble)
	}
	if reports := fmt.Sprint(running.Health()); strings.Contains(reports, "s3cr3t") || strings.Contains(reports, s.Password) {
		t.Errorf("a password is in %s", reports)
	}
	contract.Must(t, s.switchOn().Send("AB123"))
	running.ExpectPlates("AB123")
	running.AwaitHealthy()
}

func anpr(plate, at string) string {
	return fmt.Sprintf(`<EventNotificationAlert><dateTime>%s</dateTime><eventType>ANPR</eventType><UUID>u1</UUID>
<ANPR><licensePlate>%s</licensePlate></ANPR></EventNotificationAlert>`, at, plate)
}

func TestReadDoesNotWaitForItsPicture(t *testing.T) {
	t.Parallel()
	s := newStation(t, "hikvision", freeAddress(t), "")
	running := s.run()
	body, camera := io.Pipe()
	defer camera.Close()
	go func() {
		if response, err := http.Post(s.url(), formType, body); err == nil {
			response.Body.Close()
		}
	}()
	fmt.Fprint(camera, part("anpr.xml", anpr("AB123", now())), "--b\r\n\r\n", string(jpeg(0)))
	running.ExpectPlates("AB123")
	fmt.Fprint(camera, "\r\n--b--\r\n")
	camera.Close()
	contract.Eventually(t, "the picture comes", func() bool { return len(running.PicturesOf(running.Reads()[0])) == 1 })
}

func TestPicturesInASecondPost(t *testing.T) {
	t.Parallel()
	for _, plateAgain := range []string{"AB123", ""} {
		s := newStation(t, "hikvision", freeAddress(t), "")
		running := s.run()
		post(t, s.url(), "application/xml", anpr("AB123", now()), http.StatusOK)
		post(t, s.url(), formType, part("anpr.xml", anpr(plateAgain, now()))+part("detectionPicture.jpg", string(jpeg(9)))+"--b--", http.StatusOK)
		running.ExpectPlates("AB123")
		if pictures := running.PicturesOf(drivers.Read{Track: "u1"}); !reflect.DeepEqual(pictures, [][]byte{jpeg(9)}) {
			t.Errorf("got %x", pictures)
		}
	}
}

func TestUpdatesAreReadsOnlyWhereTheyCorrect(t *testing.T) {
	t.Parallel()
	s := newStation(t, "axis", freeAddress(t), "leaving = 'out'")
	running := s.run()
	for _, e := range [][4]string{
		{"new", "AB128", "0.7", "unknown"}, {"update", "AB128", "0.6", "in"}, {"update", "AB123", "0.7", "in"},
		{"update", "AB123", "0.9", "in"}, {"update", "AB123", "0.9", "out"}, {"lost", "AB999", "1", "in"},
	} {
		event := fmt.Sprintf(`{"carID":"7","carState":%q,"plateUTF8":%q,"plateConfidence":%q,"carMoveDirection":%q,"capture_timestamp":"%d"}`,
			e[0], e[1], e[2], e[3], time.Now().UnixMilli()+1)
		post(t, s.url(), "application/json", event, http.StatusOK)
	}
	want := []drivers.Read{
		{Track: "7", Text: "AB128", Confidence: 0.7}, {Track: "7", Text: "AB123", Confidence: 0.7},
		{Track: "7", Text: "AB123", Confidence: 0.9}, {Track: "7", Text: "AB123", Confidence: 0.9, Leaving: true},
	}
	if got := running.Reads(); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v\nwant %+v", got, want)
	}
}

func TestWebhookWithoutAPictureIsAPlainForm(t *testing.T) {
	t.Parallel()
	s := newStation(t, "platerecognizer", freeAddress(t), "")
	running := s.run()
	hook := fmt.Sprintf(`{"hook":{"event":"recognition"},"data":{"timestamp":%q,"results":[{"plate":"ab123"}]}}`, now())
	post(t, s.url(), "application/x-www-form-urlencoded", url.Values{"json": {hook}}.Encode(), http.StatusOK)
	running.ExpectPlates("AB123")
}

func TestCometHeartbeatsAreHeld(t *testing.T) {
	t.Parallel()
	s := newStation(t, "vzenith", freeAddress(t), "")
	s.run()
	began := time.Now()
	for range 3 {
		post(t, s.url(), formType, part("pass_wd", "s3cr3t")+"--b--", http.StatusOK)
	}
	if took := time.Since(began); took < 400*time.Millisecond {
		t.Errorf("three heartbeats took only %v", took)
	}
}

func TestWaitsForItsPasswordAndItsAddress(t *testing.T) {
	t.Parallel()
	s := newStation(t, "json", freeAddress(t), "")
	occupant, err := net.Listen("tcp", s.Address)
	contract.Must(t, err)
	defer occupant.Close()
	contract.Must(t, os.Remove(s.passwordFile))
	running := contract.RunCamera(t, s.Camera)
	running.AwaitTrouble("no such file")
	contract.Must(t, os.WriteFile(s.passwordFile, []byte("short"), 0o600))
	running.AwaitTrouble("must hold 12 to 64")
	contract.Must(t, os.WriteFile(s.passwordFile, []byte(s.Password), 0o600))
	running.AwaitTrouble("address already in use")
	contract.Must(t, occupant.Close())
	running.AwaitHealthy()
}
