package support

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/pelletier/go-toml/v2"

	"github.com/boomgate/boomgate/internal/bom"
	"github.com/boomgate/boomgate/internal/bounds"
	"github.com/boomgate/boomgate/internal/configfile"
	"github.com/boomgate/boomgate/internal/secret"
)

var (
	// shownText are the keys of free text that say nothing of a person. Any other is masked, so one that is added later is safe.
	shownText = strings.Fields(`gate lot id io shares_with lanes provider lot_file data_dir ca_file cert_file port chip preset
		listen broker neighbours pay_url start terminator no_plate leaving currency time_zone`)
	// secretFiles are shown only if they exist, since people write the secret itself there.
	secretFiles = strings.Fields("password_file token_file key_file identity_file")
)

// setting is one value of a file. Comments are not read, and so not gathered.
type setting struct {
	key, value  string
	text, shown bool
}

// settings are read from the file's TOML alone, since a file with faults is the one that needs support.
type settings struct {
	path string
	all  []setting
	err  error
	mask *masker
}

// readSettings reads a file that should hold a File, and teaches mask what in it is public and what is secret.
func readSettings[File any](path string, mask *masker) *settings {
	s := &settings{path: path, mask: mask}
	tree, err := configfile.Load(path, func(_ string, data []byte) (*map[string]any, error) {
		var tree map[string]any
		text, err := bom.ToUTF8(data)
		if err != nil || len(data) > bounds.MaxFileSize || toml.Unmarshal(text, &tree) != nil {
			return nil, errors.New("it is not valid TOML, so its secrets cannot be told from the rest")
		}
		return &tree, nil
	})
	if s.err = err; err == nil {
		s.walk("", "", *tree, reflect.TypeFor[File]())
	}
	return s
}

// walk takes a nil kind for a value that the file should not have.
func (s *settings) walk(key, name string, value any, kind reflect.Type) {
	if kind != nil && kind.Kind() == reflect.Pointer {
		kind = kind.Elem()
	}
	switch value := value.(type) {
	case map[string]any:
		if len(value) == 0 {
			s.all = append(s.all, setting{key: key, value: "{}", shown: true})
		}
		for _, name := range slices.Sorted(maps.Keys(value)) {
			s.walk(strings.TrimPrefix(key+"."+s.keyName(kind, name), "."), name, value[name], s.memberOf(kind, name))
		}
	case []any:
		if kind != nil && kind.Kind() == reflect.Slice {
			kind = kind.Elem()
		}
		for i, item := range value {
			s.walk(fmt.Sprintf("%s[%d]", key, i+1), name, item, kind)
		}
	default:
		_, isText := value.(string)
		found := setting{key: key, value: fmt.Sprint(value), text: isText}
		if found.shown = s.mayShow(name, found, kind); found.shown {
			s.mask.public[found.value] = true
		} else if _, isSwitch := value.(bool); !isSwitch {
			s.mask.hide(found.value)
		}
		s.all = append(s.all, found)
	}
}

func (s *settings) keyName(table reflect.Type, name string) string {
	if s.memberOf(table, name) == nil {
		// A slip of the finger is worth seeing, but a plate or a token may have been pasted here.
		if strings.ContainsFunc(name, func(r rune) bool { return (r < 'a' || r > 'z') && r != '_' }) {
			s.mask.hide(name)
			return shape(name)
		}
	}
	s.mask.public[name] = true
	return name
}

func (s *settings) memberOf(table reflect.Type, name string) (member reflect.Type) {
	switch {
	case table == nil:
	case table.Kind() == reflect.Map:
		return table.Elem()
	case table.Kind() == reflect.Struct:
		for _, field := range reflect.VisibleFields(table) {
			known, _, _ := strings.Cut(field.Tag.Get("toml"), ",")
			if s.mask.public[known] = true; known == name && known != "" {
				member = field.Type
			}
		}
	}
	return member
}

func (s *settings) mayShow(name string, found setting, kind reflect.Type) bool {
	value := found.value
	switch {
	case kind == nil, slices.Contains([]reflect.Kind{reflect.Struct, reflect.Map, reflect.Slice}, kind.Kind()):
		return false
	case found.text && kind.Kind() != reflect.String && kind != reflect.TypeFor[time.Duration]():
		return false
	case slices.Contains(secretFiles, name):
		if content, err := secret.Read(s.resolve(value)); err == nil {
			s.mask.hide(content)
		}
		_, err := os.Stat(s.resolve(value))
		return err == nil
	case kind != reflect.TypeFor[string]():
		// Numbers, durations, prices and choices have types of their own.
		return true
	}
	return slices.Contains(shownText, name) && !strings.ContainsAny(value, "@?")
}

func (s *settings) resolve(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(filepath.Dir(s.path), path)
}

// file returns the path that a key names, or nothing.
func (s *settings) file(key string) string {
	if i := slices.IndexFunc(s.all, func(found setting) bool { return found.key == key }); i >= 0 {
		return s.resolve(s.all[i].value)
	}
	return ""
}

// masked has a line for each value, under the key that faults name.
func (s *settings) masked() (string, error) {
	var lines strings.Builder
	for _, found := range s.all {
		value := found.value
		if !found.shown {
			value = "***"
		} else if found.text {
			value = strconv.Quote(value)
		}
		fmt.Fprintf(&lines, "%s = %s\n", found.key, value)
	}
	return lines.String(), s.err
}
