// Package version says which build of Boomgate this is, and refuses what a later one wrote.
package version

import (
	"runtime/debug"
	"strings"
	"sync"
)

// stamped is set by the Makefile, to the version that the packages have.
var stamped string

// String falls back on what the Go toolchain knew: a tag, a commit, or "(devel)".
func String() string { return current() }

var current = sync.OnceValue(func() string {
	if build, ok := debug.ReadBuildInfo(); ok && stamped == "" {
		return strings.TrimPrefix(build.Main.Version, "v")
	}
	return stamped
})
