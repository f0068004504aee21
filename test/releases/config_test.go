package releases

import (
	"io/fs"
	"os"
	"path"
	"reflect"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/internal/parking/money"
	"github.com/boomgate/boomgate/internal/parking/policy"
	"github.com/boomgate/boomgate/internal/parking/stay"
	"github.com/boomgate/boomgate/internal/parking/tariff"
	"github.com/boomgate/boomgate/internal/released"
)

func TestReleasedConfigKeys(t *testing.T) {
	t.Parallel()
	s := released.Surface{}
	s.Fields("gate", "toml", reflect.TypeFor[config.Gate]())
	s.Fields("lot", "toml", reflect.TypeFor[config.Lot]())
	s.Fields("cloud", "toml", reflect.TypeFor[config.Cloud]())
	released.Promise(t, "config", s)
}

var namesItself = regexp.MustCompile(`(?m)^(gate|lot) *=`)

// The plain files set next to nothing, so their answers hold the defaults.
func TestReleasedConfigFiles(t *testing.T) {
	t.Parallel()
	released.Keep(t, "config", func(_ *testing.T, dir string) {
		for prefix, pattern := range map[string]string{"": "config/examples/*.toml", "tariff-": "config/examples/tariffs/*.toml", "plain-": "test/testdata/plain/*.toml"} {
			for _, source := range released.Must(fs.Glob(os.DirFS(released.Root()), pattern)) {
				text, kind := released.Read(released.Root(), source), "cloud"
				if key := namesItself.FindSubmatch(text); key != nil {
					kind = string(key[1])
				}
				name := path.Join(kind, prefix+path.Base(source))
				if released.Write(dir, name, text); kind == "lot" {
					released.Write(dir, strings.TrimSuffix(name, "toml")+"rules", released.Must(policy.Parse(name, text)).Rules)
				}
			}
		}
	}, func(t *testing.T, dir string) released.Answers {
		answers := released.Answers{}
		for _, name := range released.Must(fs.Glob(os.DirFS(dir), "*/*")) {
			var err error
			switch text := released.Read(dir, name); {
			case path.Ext(name) == ".rules":
				answers[name] = fees(text)
			case path.Dir(name) == "gate":
				answers[name], err = config.ParseGate(name, text)
			case path.Dir(name) == "cloud":
				answers[name], err = config.ParseCloud(name, text)
			default:
				var lot *policy.Policy
				if lot, err = policy.Parse(name, text); err == nil {
					answers[name], answers[name+" charges"] = lot.Lot, fees(lot.Rules)
				}
			}
			if err != nil {
				t.Error(err)
			}
		}
		return answers
	})
}

// fees prices stays by a tariff in the form in which facts carry it.
func fees(rules []byte) (due []money.Amount) {
	s := stay.Stay{Entry: &stay.Passage{At: released.Written}, Tariff: tariff.HashOf(rules), Rules: released.Must(tariff.Decode(rules))}
	for _, minutes := range []int{5, 31, 61, 200, 700, 1500, 9000} {
		due = append(due, s.Due(released.Written.Add(time.Duration(minutes)*time.Minute)))
	}
	return due
}
