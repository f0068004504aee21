package push

import (
	"bytes"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestDigestMatchesRFC2617(t *testing.T) {
	d := digest{method: "GET", uri: "/dir/index.html", nonce: "dcd98b7102dd2f0e8b11d0f600bfb0c093", count: "00000001", clientNonce: "0a4f113b", qop: "auth"}
	if got := d.response("Mufasa", "testrealm@host.com", "Circle Of Life"); got != "6629fae49393a05397450978507c4ef1" {
		t.Errorf("got %s", got)
	}
}

func TestDigestAnswerIsGoodOnceAndNotForLong(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		n := newNonces()
		time.Sleep(time.Hour)
		nonce := n.issuedAt(time.Hour)
		expect := func(what, nonce, proof string, want bool) {
			if got := n.spend(login{proof: proof, digest: &digest{nonce: nonce}}); got != want {
				t.Errorf("%s: got %t", what, got)
			}
		}
		expect("the first answer", nonce, "a", true)
		expect("the same again", nonce, "a", false)
		expect("the next count", nonce, "b", true)
		expect("a nonce from before a restart", newNonces().issuedAt(time.Hour), "c", false)
		time.Sleep(nonceLife + time.Second)
		expect("an old nonce", nonce, "d", false)
	})
}

// FuzzRequest checks that no header or body logs in, gives two documents, or is quoted in an error.
func FuzzRequest(f *testing.F) {
	const event = "--b\r\nContent-Disposition: form-data; name=event\r\n\r\n{}\r\n"
	f.Add(`Digest username="in", nonce="00000000000000ff", uri="/a,b", qop=auth, response="00"`, "multipart/form-data; boundary=b", []byte(event+event+"--b\r\n\r\n\xFF\xD8\xFF\r\n--b--"))
	f.Add("Basic aW46", "application/x-www-form-urlencoded", []byte("event=%7B%7D"))
	f.Add("", "multipart/form-data; boundary=b", []byte("--b\r\ns3cr3t\r\n"))
	protocol, n := Protocol{IsDocument: func(f Field) bool { return f.Name == "event" }}, newNonces()
	f.Fuzz(func(t *testing.T, authorization, contentType string, body []byte) {
		l := loginOf(&http.Request{Header: http.Header{"Authorization": {authorization}}, URL: &url.URL{Path: authorization}})
		if l.proves(n.key) || l.digest != nil && n.spend(l) {
			t.Fatal("a stranger was let in")
		}
		documents := 0
		scene, err := protocol.readBody(contentType, bytes.NewReader(body), func([]byte) error { documents++; return nil })
		if documents > 1 || err == nil && documents == 0 || scene != nil && !isJPEG(scene) || err != nil && strings.Contains(err.Error(), "s3cr3t") {
			t.Fatalf("got %d documents, the scene %x and %v", documents, scene, err)
		}
	})
}
