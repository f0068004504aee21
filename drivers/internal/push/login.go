package push

import (
	"crypto/hmac"
	"crypto/md5"
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/boomgate/boomgate/internal/secret"
)

const (
	realm     = "boomgate"
	nonceLife = 5 * time.Minute
)

var (
	// passwordForm needs no escaping in a URL, and is too long to guess.
	passwordForm    = regexp.MustCompile(`^[A-Za-z0-9_-]{12,64}$`)
	digestParameter = regexp.MustCompile(`(\w+)\s*=\s*(?:"([^"]*)"|([^\s,]*))`)
)

func readPassword(path string) (string, error) {
	password, err := secret.Read(path)
	if err == nil && !passwordForm.MatchString(password) {
		err = fmt.Errorf("%s must hold 12 to 64 of A-Z, a-z, 0-9, - and _", path)
	}
	if err != nil {
		return "", fmt.Errorf("password_file: %w", err)
	}
	return password, nil
}

// login is who a request says that it is from.
type login struct {
	username string
	// proof is the password itself, unless there is a digest.
	proof  string
	digest *digest
}

// digest is the rest of an answer to a challenge, as in RFC 2617. Cameras know only MD5.
type digest struct{ method, uri, nonce, count, clientNonce, qop string }

// loginOf takes a Digest or Basic header, or else a path that begins /USERNAME/PASSWORD.
func loginOf(r *http.Request) login {
	if scheme, rest, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Digest") {
		given := map[string]string{}
		for _, match := range digestParameter.FindAllStringSubmatch(rest, 32) {
			given[strings.ToLower(match[1])] = match[2] + match[3]
		}
		return login{given["username"], strings.ToLower(given["response"]), &digest{r.Method, given["uri"], given["nonce"], given["nc"], given["cnonce"], given["qop"]}}
	}
	if username, password, ok := r.BasicAuth(); ok {
		return login{username: username, proof: password}
	}
	username, rest, _ := strings.Cut(strings.TrimLeft(r.URL.Path, "/"), "/")
	password, _, _ := strings.Cut(rest, "/")
	return login{username: username, proof: password}
}

func (l login) proves(password string) bool {
	if l.digest != nil {
		password = l.digest.response(l.username, realm, password)
	}
	// Hashing first hides the length too.
	got, want := sha256.Sum256([]byte(l.proof)), sha256.Sum256([]byte(password))
	return subtle.ConstantTimeCompare(got[:], want[:]) == 1
}

func (d digest) response(username, realm, password string) string {
	hash := func(parts ...string) string { return fmt.Sprintf("%x", md5.Sum([]byte(strings.Join(parts, ":")))) }
	who, what := hash(username, realm, password), hash(d.method, d.uri)
	if d.qop == "" {
		return hash(who, d.nonce, what)
	}
	return hash(who, d.nonce, d.count, d.clientNonce, d.qop, what)
}

// nonces lets each Digest answer be used once, since it does not cover the body.
// They are signed and not stored, so that strangers cost no memory.
type nonces struct {
	key     string
	started time.Time

	mu    sync.Mutex
	spent map[string]time.Time
}

func newNonces() *nonces {
	return &nonces{key: rand.Text(), started: time.Now(), spent: map[string]time.Time{}}
}

func (n *nonces) issuedAt(uptime time.Duration) string {
	mac := hmac.New(sha256.New, []byte(n.key))
	fmt.Fprint(mac, int64(uptime))
	// Cameras have little room for a nonce, so this has 32 characters.
	return fmt.Sprintf("%016x%x", int64(uptime), mac.Sum(nil)[:8])
}

func (n *nonces) challenge(stale bool) string {
	return fmt.Sprintf(`Digest realm=%q, qop="auth", nonce=%q, algorithm=MD5, stale=%t`, realm, n.issuedAt(time.Since(n.started)), stale)
}

// spend reports whether a correct answer is to a recent challenge, and is new.
func (n *nonces) spend(l login) bool {
	var uptime time.Duration
	_, err := fmt.Sscanf(l.digest.nonce, "%16x", &uptime)
	if err != nil || !hmac.Equal([]byte(l.digest.nonce), []byte(n.issuedAt(uptime))) || time.Since(n.started)-uptime > nonceLife {
		return false
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	maps.DeleteFunc(n.spent, func(_ string, at time.Time) bool { return time.Since(at) > nonceLife })
	if _, spent := n.spent[l.proof]; spent {
		return false
	}
	n.spent[l.proof] = time.Now()
	return true
}
