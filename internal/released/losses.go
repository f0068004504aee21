package released

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
)

func sortedKeys[V any](of map[string]V) []string { return slices.Sorted(maps.Keys(of)) }

// Losses says where today's JSON lacks or contradicts what was recorded. Objects may have gained keys.
func Losses(recorded, today []byte) []string { return losses("", tree(recorded), tree(today)) }

func tree(text []byte) (value any) {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	Check(decoder.Decode(&value))
	return value
}

func losses(at string, recorded, today any) (found []string) {
	switch was := recorded.(type) {
	case map[string]any:
		if is, ok := today.(map[string]any); ok {
			for _, key := range sortedKeys(was) {
				if _, kept := is[key]; !kept {
					found = append(found, fmt.Sprintf("%s[%q] is gone", at, key))
				} else {
					found = append(found, losses(fmt.Sprintf("%s[%q]", at, key), was[key], is[key])...)
				}
			}
			return found
		}
	case []any:
		if is, ok := today.([]any); ok && len(is) == len(was) {
			for i := range was {
				found = append(found, losses(fmt.Sprintf("%s[%d]", at, i), was[i], is[i])...)
			}
			return found
		}
	default:
		if recorded == today {
			return nil
		}
	}
	return []string{fmt.Sprintf("%s was %.400s, and is %.400s", at, Must(json.Marshal(recorded)), Must(json.Marshal(today)))}
}

// NeverSet lists the fields, at any depth, that are zero in every one of the samples. A fixture would not notice their loss.
func NeverSet[T any](samples ...T) (names []string) {
	set := map[string]bool{}
	for _, sample := range samples {
		noteSet(set, reflect.ValueOf(sample))
	}
	return slices.DeleteFunc(sortedKeys(set), func(name string) bool { return set[name] })
}

func noteSet(set map[string]bool, value reflect.Value) {
	switch value.Kind() {
	case reflect.Pointer:
		noteSet(set, value.Elem())
	case reflect.Slice:
		for i := range value.Len() {
			noteSet(set, value.Index(i))
		}
	case reflect.Struct:
		for field, held := range value.Fields() {
			if field.IsExported() {
				name := value.Type().String() + "." + field.Name
				set[name] = set[name] || !held.IsZero()
				noteSet(set, held)
			}
		}
	default:
	}
}
