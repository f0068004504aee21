package test

import (
	"encoding/json"
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/boomgate/boomgate/"

// under matches these packages and those below them. This module's are named from its root.
func under(paths ...string) *regexp.Regexp {
	return regexp.MustCompile(`^(` + strings.Join(paths, "|") + `)(/|$)`)
}

var (
	// layers go from the top down, and a package is in the first that matches. None imports from a layer above its own.
	layers = []*regexp.Regexp{
		under("cmd", "test", "internal/sim", "internal/cli"),
		under("agent", "cloud"),
		under("sync", "drivers", "internal"),
		under("config"),
	}
	// leaves import nothing of this module, so any layer may use them.
	leaves = under("internal/bom", "internal/bounds")
	pure   = under("config", "internal/bom", "internal/bounds", "internal/parking", "internal/replica", "sync/wire", "agent/internal/lane")
	ofIO   = regexp.MustCompile(`^(os|net|net/http|io/fs|io/ioutil|syscall|log|log/slog|math/rand|math/rand/v2|crypto/rand)$|^(os|database|golang.org/x/sys)/`)
	clock  = regexp.MustCompile(`^(time\.(Now|Since|Until|Sleep|After|AfterFunc|Tick|NewTimer|NewTicker)|uuid\.New(V6|V7|UUID|Random|String)?|context\.With(Timeout|Deadline).*)$`)

	// bans hold at any depth of import.
	bans = []struct{ from, to *regexp.Regexp }{
		{under("agent"), under("cloud")},
		{under("cloud"), under("agent", "drivers")},
		{under("drivers", "cloud/notify", "sync", "internal/replica", "agent/internal/lanlink"), under("internal/parking", "cloud/internal")},
		{under("internal/parking"), under("sync/mqttlink", "drivers")},
		// uuid brings in database/sql/driver, which is only interfaces.
		{under("cmd/boomgate"), regexp.MustCompile(`^database/sql$|sqlite|pgx|goose|franz-go|redis|protobuf|nats-io|creack/pty|^(cloud|internal/sim)(/|$)`)},
		{under("cmd/boomgate-cloud"), under("agent", "internal/sim")},
	}
)

type goPackage struct {
	ImportPath, Name, Dir, Export string
	GoFiles, Imports, Deps        []string
}

func (p goPackage) path() string { return local(p.ImportPath) }

func local(importPath string) string { return strings.TrimPrefix(importPath, module) }

func layerOf(importPath string) int {
	return slices.IndexFunc(layers, func(layer *regexp.Regexp) bool { return layer.MatchString(local(importPath)) })
}

func TestImportsPointOneWay(t *testing.T) {
	t.Parallel()
	all := listPackages(t)
	compiled := importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) { return os.Open(all[path].Export) })
	for _, p := range all {
		if !strings.HasPrefix(p.ImportPath, module) {
			continue
		}
		checkImports(t, p)
		if pure.MatchString(p.path()) {
			must(t, same("uses of the clock in "+p.path(), clockUses(t, p), nil))
		}
		if p.Name != "main" && !strings.Contains(p.ImportPath, "/internal/") {
			must(t, same("internal types exported by "+p.path(), internalTypesExported(t, compiled, p), nil))
		}
	}

	// Two packages that may do these things show that the searches find them.
	if len(clockUses(t, all[module+"agent/internal/uplink"])) == 0 || len(internalTypesExported(t, compiled, all[module+"internal/sim/rig"])) == 0 {
		t.Error("a search found nothing where there is something to find")
	}

	agent, err := os.Stat(filepath.Join(binDir, "boomgate"))
	must(t, err)
	if agent.Size() >= 20e6 {
		t.Errorf("the stripped agent has %d bytes, which is not under 20 MB", agent.Size())
	}
}

func listPackages(t *testing.T) map[string]goPackage {
	list := exec.CommandContext(t.Context(), "go", "list", "-deps", "-export", "-json=ImportPath,Name,Dir,Export,GoFiles,Imports,Deps", "./...")
	list.Dir, list.Env, list.Stderr = moduleRoot, append(os.Environ(), "CGO_ENABLED=0"), t.Output()
	output, err := list.Output()
	must(t, err)
	all := map[string]goPackage{}
	for decoder := json.NewDecoder(strings.NewReader(string(output))); decoder.More(); {
		var p goPackage
		must(t, decoder.Decode(&p))
		all[p.ImportPath] = p
	}
	return all
}

func checkImports(t *testing.T, p goPackage) {
	if layerOf(p.ImportPath) < 0 {
		t.Errorf("%s is in no layer; add it to one", p.path())
	}
	for _, imported := range p.Imports {
		ours := strings.HasPrefix(imported, module)
		if ours && layerOf(imported) < layerOf(p.ImportPath) && !leaves.MatchString(local(imported)) {
			t.Errorf("%s imports %s, from a layer above", p.path(), local(imported))
		}
		// config checks the form of addresses with net.
		parsesAddresses := p.path() == "config" && imported == "net"
		if pure.MatchString(p.path()) && !parsesAddresses && (ofIO.MatchString(imported) || ours && !pure.MatchString(local(imported))) {
			t.Errorf("%s must be pure, but imports %s", p.path(), local(imported))
		}
	}
	for _, ban := range bans {
		for _, dependency := range p.Deps {
			if ban.from.MatchString(p.path()) && ban.to.MatchString(local(dependency)) {
				t.Errorf("%s must not link %s", p.path(), local(dependency))
			}
		}
	}
}

func clockUses(t *testing.T, p goPackage) (uses []string) {
	for _, name := range p.GoFiles {
		file, err := parser.ParseFile(token.NewFileSet(), filepath.Join(p.Dir, name), nil, parser.SkipObjectResolution)
		must(t, err)
		for node := range ast.Preorder(file) {
			if selector, ok := node.(*ast.SelectorExpr); ok && clock.MatchString(types.ExprString(selector)) {
				uses = append(uses, name+": "+types.ExprString(selector))
			}
		}
	}
	return uses
}

func internalTypesExported(t *testing.T, compiled types.Importer, p goPackage) (found []string) {
	checked, err := compiled.Import(p.ImportPath)
	must(t, err)
	for _, name := range checked.Scope().Names() {
		if !token.IsExported(name) {
			continue
		}
		for _, shown := range typesShownBy(checked.Scope().Lookup(name)) {
			// Printing a type asks for the name of each package that it mentions.
			types.TypeString(shown, func(mentioned *types.Package) string {
				if mentioned != checked && strings.Contains(mentioned.Path(), "/internal/") {
					found = append(found, name+": "+local(mentioned.Path()))
				}
				return ""
			})
		}
	}
	return found
}

// typesShownBy returns the types that a user of an exported name can see.
func typesShownBy(object types.Object) []types.Type {
	own := types.Unalias(object.Type())
	shown := []types.Type{own}
	if _, isType := object.(*types.TypeName); !isType {
		return shown
	}
	for method := range types.NewMethodSet(types.NewPointer(own)).Methods() {
		if method.Obj().Exported() {
			shown = append(shown, method.Type())
		}
	}
	structure, isStruct := own.Underlying().(*types.Struct)
	if !isStruct {
		return append(shown, own.Underlying())
	}
	for field := range structure.Fields() {
		if field.Exported() {
			shown = append(shown, field.Type())
		}
	}
	return shown
}
