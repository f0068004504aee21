package console

import (
	"net/url"
	"path"
	"strings"
)

// signInView is where to go after signing in, which is never out of the console.
func signInView(v *visit) (string, error) {
	if next, err := url.Parse(v.parameter("next")); err == nil && strings.HasPrefix(path.Clean(next.Path)+"/", Home) {
		return (&url.URL{Path: path.Clean(next.Path), RawQuery: next.RawQuery}).String(), nil
	}
	return Home, nil
}
