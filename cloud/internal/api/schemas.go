package api

import (
	"path"
	"reflect"
	"strings"

	"github.com/danielgtaylor/huma/v2"
)

// newSchemas puts a type's package before its name where an earlier type has that, since OpenAPI has one namespace.
func newSchemas() huma.Registry {
	packages := map[string]string{}
	return huma.NewMapRegistry("#/components/schemas/", func(t reflect.Type, hint string) string {
		name := huma.DefaultSchemaNamer(t, hint)
		for t.Kind() == reflect.Pointer {
			t = t.Elem()
		}
		if t.Kind() != reflect.Struct || t.PkgPath() == "" {
			return name
		}
		if first, taken := packages[name]; taken && first != t.PkgPath() {
			from := path.Base(t.PkgPath())
			return strings.ToUpper(from[:1]) + from[1:] + name
		}
		packages[name] = t.PkgPath()
		return name
	})
}
