package releases

import (
	"fmt"
	"go/ast"
	"go/constant"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/boomgate/boomgate/internal/released"
)

const (
	module       = "github.com/boomgate/boomgate/"
	factPackage  = "internal/parking/fact"
	alarmPackage = "internal/parking/alarm"
)

func goList(args ...string) []string {
	list := exec.Command("go", append([]string{"list"}, args...)...)
	list.Dir, list.Stderr = released.Root(), os.Stderr
	return strings.Fields(string(released.Must(list.Output())))
}

func isInternal(path string) bool { return strings.Contains("/"+path+"/", "/internal/") }

// compiled has, by their paths in the module, the packages that others can import and two whose constants they see.
var compiled = sync.OnceValue(func() map[string]*types.Package {
	paths := slices.DeleteFunc(goList("-find", "-f", `{{if ne .Name "main"}}{{.ImportPath}}{{end}}`, "./..."), func(path string) bool {
		return isInternal(path) || strings.HasPrefix(path, module+"test")
	})
	paths = append(paths, module+factPackage, module+alarmPackage)
	files := goList(append([]string{"-export", "-f", "{{.Export}}"}, paths...)...)
	from := importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) { return os.Open(files[slices.Index(paths, path)]) })
	packages := map[string]*types.Package{}
	for _, path := range paths {
		packages[strings.TrimPrefix(path, module)] = released.Must(from.Import(path))
	}
	return packages
})

// constants returns the values of a package's constants of one type.
func constants(path, typeName string) (values []string) {
	scope := compiled()[path].Scope()
	for _, name := range scope.Names() {
		if c, ok := scope.Lookup(name).(*types.Const); ok && c.Type() == scope.Lookup(typeName).Type() {
			values = append(values, constant.StringVal(c.Val()))
		}
	}
	return values
}

func TestReleasedGoNames(t *testing.T) {
	t.Parallel()
	s := released.Surface{}
	for path, p := range compiled() {
		if !isInternal(path) {
			addPackage(s, path, p)
		}
	}
	released.Promise(t, "go", s)
}

func addPackage(s released.Surface, path string, p *types.Package) {
	for _, name := range p.Scope().Names() {
		if !token.IsExported(name) {
			continue
		}
		switch at := path + "." + name; object := p.Scope().Lookup(name).(type) {
		case *types.Const:
			s[at] = "const " + shape(object.Type()) + " = " + object.Val().ExactString()
		case *types.Var:
			s[at] = "var " + shape(object.Type())
		case *types.Func:
			s[at] = shape(object.Type())
		case *types.TypeName:
			addType(s, at, object)
		}
	}
}

func addType(s released.Surface, at string, name *types.TypeName) {
	own := name.Type()
	if name.IsAlias() {
		s[at] = "alias of " + shape(types.Unalias(own))
		return
	}
	switch under := own.Underlying().(type) {
	case *types.Struct:
		s[at] = "struct"
		addFields(s, at, under)
	case *types.Interface:
		s[at] = "interface"
		for method := range under.Methods() {
			s.Demand(at, "the method "+method.Name(), "")
		}
	default:
		s[at] = shape(under)
	}
	for suffix, receiver := range map[string]types.Type{"": own, "by pointer": types.NewPointer(own)} {
		for method := range types.NewMethodSet(receiver).Methods() {
			if method.Obj().Exported() {
				s[strings.TrimSpace(at+"."+method.Obj().Name()+" "+suffix)] = shape(method.Type())
			}
		}
	}
}

func addFields(s released.Surface, at string, of *types.Struct) {
	for field := range of.Fields() {
		if field.Exported() {
			s[at+"."+field.Name()] = shape(field.Type())
		}
		if inner, ok := field.Type().Underlying().(*types.Struct); ok && field.Embedded() {
			addFields(s, at, inner)
		}
	}
}

// shape leaves out the names of parameters, which no caller depends on.
func shape(of types.Type) string {
	signature, ok := of.(*types.Signature)
	if !ok {
		return types.TypeString(of, func(p *types.Package) string { return strings.TrimPrefix(p.Path(), module) })
	}
	list := func(tuple *types.Tuple) string {
		var shapes []string
		for v := range tuple.Variables() {
			shapes = append(shapes, shape(v.Type()))
		}
		return strings.Join(shapes, ", ")
	}
	variadic := map[bool]string{true: "..."}[signature.Variadic()]
	return strings.TrimSuffix(fmt.Sprintf("func(%s%s) (%s)", list(signature.Params()), variadic, list(signature.Results())), " ()")
}

func TestReleasedCodes(t *testing.T) {
	t.Parallel()
	s := released.Surface{}
	for what, values := range map[string][]string{
		"alarm": constants(alarmPackage, "Code"), "severity": constants(alarmPackage, "Severity"), "fact": constants(factPackage, "Kind"),
		"reason": constants(factPackage, "Reason"), "method": constants(factPackage, "Method"), "match": constants(factPackage, "Match"),
	} {
		for _, value := range values {
			s[what+" "+value] = ""
		}
	}
	released.Promise(t, "codes", s)
}

var (
	routePattern = regexp.MustCompile(`^(GET|PUT|POST|PATCH|DELETE) /(api/|pay/|shop/|display/|metrics|healthz|\{\$\})`)
	jsonField    = regexp.MustCompile(`^json:"(\w+)`)
	wildcard     = regexp.MustCompile(`\{\w+\}`)
)

// These routes are in no OpenAPI document, and a ServeMux cannot list its own. So the source is read, for their paths
// and for the names of the JSON fields that they, or a command's --json, have.
func TestReleasedRoutes(t *testing.T) {
	t.Parallel()
	s := released.Surface{}
	for server, dirs := range map[string][]string{
		"booth": {"agent/internal/booth"}, "station": {"agent/internal/station"}, "cloud": {"cloud/internal/api"},
		"phones": {"cloud/internal/paypage", "cloud/internal/baypage"}, "boomgate --json": {"internal/cli/gatecli", "agent/internal/doctor"},
	} {
		for _, dir := range dirs {
			for _, text := range literalsIn(filepath.Join(released.Root(), dir)) {
				if routePattern.MatchString(text) {
					s[server+" "+wildcard.ReplaceAllString(text, "{}")] = ""
				} else if field := jsonField.FindStringSubmatch(text); field != nil && server != "cloud" {
					s[server+" has a field "+field[1]] = ""
				}
			}
		}
	}
	released.Promise(t, "routes", s)
}

func literalsIn(dir string) (texts []string) {
	for _, name := range released.Must(fs.Glob(os.DirFS(dir), "*.go")) {
		if strings.HasSuffix(name, "_test.go") {
			continue
		}
		for node := range ast.Preorder(released.Must(parser.ParseFile(token.NewFileSet(), filepath.Join(dir, name), nil, parser.SkipObjectResolution))) {
			if literal, ok := node.(*ast.BasicLit); ok && literal.Kind == token.STRING {
				texts = append(texts, released.Must(strconv.Unquote(literal.Value)))
			}
		}
	}
	return texts
}
