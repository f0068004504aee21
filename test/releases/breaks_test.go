package releases

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"reflect"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"github.com/boomgate/boomgate/internal/released"
	"github.com/boomgate/boomgate/sync/wire"
)

// change is an edit to a text, and what the check must say of it: nothing, if it breaks nothing.
type change struct{ old, new, says string }

func wantSaid(t *testing.T, what string, found []string, says string) {
	t.Helper()
	if said := strings.Join(found, "\n"); (said == "") != (says == "") || !strings.Contains(said, says) {
		t.Errorf("%s: the check said %q, want %q", what, said, says)
	}
}

func tryChanges(t *testing.T, text string, surfaceOf func(string) released.Surface, changes []change) {
	t.Helper()
	for _, c := range changes {
		if !strings.Contains(text, c.old) {
			t.Fatalf("there is no %q to change", c.old)
		}
		wantSaid(t, c.old+" to "+c.new, surfaceOf(text).Breaks(surfaceOf(strings.Replace(text, c.old, c.new, 1))), c.says)
	}
}

func TestABreakInGoIsNamed(t *testing.T) {
	const source = `package p; const Max = 1; type Board interface { Run(line int) }; type Options struct { Gate string }; func (Options) Check() {}; func Run(o Options) {}`
	tryChanges(t, source, func(text string) released.Surface {
		s, files := released.Surface{}, token.NewFileSet()
		addPackage(s, "p", released.Must(new(types.Config).Check("p", files, []*ast.File{released.Must(parser.ParseFile(files, "", text, 0))}, nil)))
		return s
	}, []change{
		{"Gate string", "Gate string; Lot string", ""},
		{"line int", "n int", ""},
		{"const", "type Sign interface { Show() }; const", ""},
		{"Gate string", "Gate int", "p.Options.Gate: was string, and is int"},
		{"func Run", "func run", "p.Run: is gone"},
		{"o Options)", "o Options, more ...int)", "p.Run: was func(p.Options)"},
		{"Run(line int)", "Run(line int); Stop()", "p.Board demands the method Stop: is newly required"},
		{"(Options) Check", "(*Options) Check", "p.Options.Check: is gone"},
		{"Max = 1", "Max = 2", "p.Max: was"},
	})
}

func TestABreakInTheAPIIsNamed(t *testing.T) {
	const document = `{"paths":{"/orders":{"post":{"operationId":"post-order",
		"parameters":[{"name":"limit","in":"query","schema":{"type":"integer","maximum":100}}],
		"requestBody":{"content":{"application/json":{"schema":{"$ref":"#/Ask"}}}},
		"responses":{"200":{"content":{"application/json":{"schema":{"$ref":"#/Order"}}}}}}}},
		"components":{"schemas":{
			"Ask":{"type":"object","required":["stay"],"properties":{"stay":{"type":"string"},"by":{"enum":["cash","card"]}}},
			"Order":{"type":"object","required":["id"],"properties":{"id":{"type":"string"},"due":{"type":"integer"}}}}}}`
	tryChanges(t, document, func(text string) released.Surface { return released.OpenAPI([]byte(text)) }, []change{
		{`["stay"]`, `[]`, ""},
		{`["id"]`, `["id","due"]`, ""},
		{`"card"`, `"card","code"`, ""},
		{`100`, `1000`, ""},
		{`"due":`, `"tax":{"type":"integer"},"due":`, ""},
		{`100`, `10`, "query limit demands maximum: was 100, and is 10"},
		{`["stay"]`, `["stay","by"]`, "request Ask demands by: is newly required"},
		{`"in":"query"`, `"in":"query","required":true`, "POST /orders demands query limit: is newly required"},
		{`"stay":{`, `"stay":{"maxLength":9,`, "request Ask.stay demands maxLength"},
		{`,"card"`, ``, `request Ask.by may be "card": is gone`},
		{`["id"]`, `[]`, "answer Order always has id: is gone"},
		{`"due":{"type":"integer"`, `"due":{"type":"string"`, "answer Order.due: was integer, and is string"},
		{`"due":{"type":"integer"`, `"due":{"type":["integer","null"]`, "answer Order.due demands care for null"},
		{`post-order`, `make-order`, "POST /orders: was post-order"},
		{`/orders`, `/order`, "POST /orders: is gone"},
	})
}

func TestABreakInMetricsIsNamed(t *testing.T) {
	tryChanges(t, "# TYPE boomgate_cars gauge\nboomgate_cars{lot=\"a\"} 1\n", func(text string) released.Surface { return released.Metrics([]byte(text)) }, []change{
		{"} 1", "} 2", ""},
		{"gauge", "counter", "boomgate_cars: was gauge, and is counter"},
		{"lot=", "site=", "boomgate_cars has the label lot: is gone"},
	})
}

func TestABreakInAFileOrACommandIsNamed(t *testing.T) {
	keys := func(kind reflect.Type, tag reflect.StructTag) released.Surface {
		s := released.Surface{}
		s.Fields("lot", "toml", reflect.StructOf([]reflect.StructField{{Name: "Key", Type: kind, Tag: tag}}))
		return s
	}
	number := reflect.TypeFor[int]()
	was := keys(number, `toml:"capacity"`)
	wantSaid(t, "a wider number", was.Breaks(keys(reflect.TypeFor[int64](), `toml:"capacity"`)), "")
	wantSaid(t, "a renamed key", was.Breaks(keys(number, `toml:"spaces"`)), "lot.capacity: is gone")
	wantSaid(t, "a required key", was.Breaks(keys(number, `toml:"capacity,required"`)), "lot demands capacity")

	tryChanges(t, "config", func(flags string) released.Surface {
		s, command := released.Surface{}, &cobra.Command{Use: "run", Run: func(*cobra.Command, []string) {}}
		for flag := range strings.FieldsSeq(flags) {
			name, required := strings.CutSuffix(flag, "!")
			if command.Flags().String(name, "", ""); required {
				released.Check(command.MarkFlagRequired(name))
			}
		}
		addCommand(s, command)
		return s
	}, []change{{"config", "config lot", ""}, {"config", "file", "run --config: is gone"}, {"config", "config lot!", "run demands --lot"}})
}

func TestALossInAFixtureIsNamed(t *testing.T) {
	const recorded = `{"stays":[{"due":9007199254740993,"exit":null}]}`
	for today, says := range map[string]string{
		`{"stays":[{"due":9007199254740993,"exit":null,"tax":1}],"more":false}`: "",
		`{"stays":[{"due":9007199254740992,"exit":null}]}`:                      `["stays"][0]["due"] was 9007199254740993`,
		`{"stays":[{"due":9007199254740993}]}`:                                  `["exit"] is gone`,
		`{"stays":[]}`:                                                          "and is []",
	} {
		wantSaid(t, today, released.Losses([]byte(recorded), []byte(today)), says)
	}
	wantSaid(t, "a message with no sample", released.NeverSet(messages()[:4]...), "wire.Message.Stored")
	wantSaid(t, "a field with no sample", released.NeverSet(wire.Message{Done: &wire.Done{}}), "wire.Done.Detail")
}
