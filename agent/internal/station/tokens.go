package station

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"regexp"

	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/internal/secret"
	"github.com/boomgate/boomgate/internal/web"
)

// tokenForm fits in a header, and is too long to guess.
var tokenForm = regexp.MustCompile(`^[!-~]{16,256}$`)

// tokens maps a token's digest to its station's id, so the time that a look-up takes tells nothing of a token.
type tokens map[[sha256.Size]byte]string

// readTokens returns those that can be used, and the faults of the others.
func readTokens(stations []config.Station) (tokens, error) {
	all, shared := tokens{}, tokens{}
	var faults []error
	for _, s := range stations {
		token, err := secret.Read(s.TokenFile)
		digest := sha256.Sum256([]byte(token))
		switch {
		case err != nil:
		case !tokenForm.MatchString(token):
			err = fmt.Errorf("%s must hold 16 to 256 ASCII characters with no spaces", s.TokenFile)
		case all[digest] != "":
			shared[digest], err = s.ID, fmt.Errorf("it holds the token of station %s; give each its own", all[digest])
		default:
			all[digest] = s.ID
		}
		if err != nil {
			faults = append(faults, fmt.Errorf("station %s: token_file: %w", s.ID, err))
		}
	}
	// One station's references would be taken for the other's.
	for digest := range shared {
		delete(all, digest)
	}
	return all, errors.Join(faults...)
}

type stationKey struct{}

// signedIn reads the tokens afresh, so that one can be replaced or withdrawn while the gate runs.
func (a API) signedIn(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Cache-Control", "no-store")
		id := ""
		if token := web.Bearer(r.Header.Get("Authorization")); token != "" {
			known, _ := readTokens(a.Gate.Stations) // Run raises the alarm.
			id = known[sha256.Sum256([]byte(token))]
		}
		if id == "" {
			w.Header().Set("WWW-Authenticate", "Bearer")
			web.Problem(w, http.StatusUnauthorized, "send the pay station's token as Authorization: Bearer TOKEN")
			return
		}
		next.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), stationKey{}, id)))
	})
}

func stationOf(r *http.Request) string {
	id, _ := r.Context().Value(stationKey{}).(string)
	return id
}
