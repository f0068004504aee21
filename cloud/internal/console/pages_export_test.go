package console

import "github.com/boomgate/boomgate/cloud/internal/access"

// Route is a page as the tests see it.
type Route struct {
	Method, Path, Name string
	Role               access.Role
	EveryLot           bool
}

func Routes() (routes []Route) {
	for _, p := range pages() {
		routes = append(routes, Route{p.method, root + p.path, p.name, p.role, p.everyLot})
	}
	return routes
}
