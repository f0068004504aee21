package console

import (
	"net/url"
	"strings"
)

// signInView is where to go after signing in, which is never out of the console.
func signInView(v *visit) (string, error) {
	if next, err := new(url.URL).Parse(v.parameter("next")); err == nil && strings.HasPrefix(next.Path, Home) {
		return (&url.URL{Path: next.Path, RawQuery: next.RawQuery}).String(), nil
	}
	return Home, nil
}
