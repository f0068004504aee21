package released

import (
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"
)

type openAPI struct {
	Paths      map[string]map[string]operation
	Components struct{ Schemas map[string]*schema }
}

type operation struct {
	OperationID string
	Security    []map[string][]string
	Parameters  []struct {
		Name, In string
		Required bool
		Schema   *schema
	}
	RequestBody *content
	Responses   map[string]content
}

type content struct {
	Required bool
	Content  map[string]struct{ Schema *schema }
}

type schema struct {
	Ref                  string `json:"$ref"`
	Type, Default        json.RawMessage
	Format, Pattern      string
	Enum                 []json.RawMessage
	Required             []string
	Properties           map[string]*schema
	Items                *schema
	AdditionalProperties json.RawMessage
	Minimum, Maximum     json.Number
	MinLength, MaxLength json.Number
	MinItems, MaxItems   json.Number
	MaxProperties        json.Number
}

// way is "request" or "answer". A request may come to allow more, and an answer to hold more.
type way string

const (
	request way = "request"
	answer  way = "answer"
)

type apiSurface struct {
	Surface
	schemas map[string]*schema
}

// OpenAPI is the surface of a document: its routes, their names and parameters, and each schema that goes either way.
func OpenAPI(document []byte) Surface {
	api := Decode[openAPI](document)
	s := apiSurface{Surface{}, api.Components.Schemas}
	for route, methods := range api.Paths {
		for method, op := range methods {
			s.operation(strings.ToUpper(method)+" "+route, op)
		}
	}
	return s.Surface
}

func (s apiSurface) operation(at string, op operation) {
	s.Surface[at] = op.OperationID
	for _, alternative := range op.Security {
		s.Demand(at, "a credential", "")
		for scheme := range alternative {
			s.Surface[at+" takes "+scheme] = ""
		}
	}
	for _, p := range op.Parameters {
		if s.schema(at+" "+p.In+" "+p.Name, request, p.Schema); p.Required {
			s.Demand(at, p.In+" "+p.Name, "")
		}
	}
	if body := op.RequestBody; body != nil {
		if s.content(at+" body", request, *body); body.Required {
			s.Demand(at, "a body", "")
		}
	}
	for status, response := range op.Responses {
		s.content(at+" "+status, answer, response)
	}
}

func (s apiSurface) content(at string, w way, c content) {
	s.Surface[at] = ""
	for kind, media := range c.Content {
		s.schema(at+" "+kind, w, media.Schema)
	}
}

func (s apiSurface) schema(at string, w way, of *schema) {
	if of == nil {
		s.Surface[at] = ""
		return
	}
	if of.Ref != "" {
		name := path.Base(of.Ref)
		s.Surface[at] = name
		if _, done := s.Surface[string(w)+" "+name]; !done {
			s.schema(string(w)+" "+name, w, s.schemas[name])
		}
		return
	}
	kinds := strings.FieldsFunc(string(of.Type), func(r rune) bool { return r < 'a' || r > 'z' })
	nullable := slices.Contains(kinds, "null")
	s.Surface[at] = strings.Join(slices.DeleteFunc(append(kinds, of.Format), func(word string) bool { return word == "null" || word == "" }), " ")
	switch {
	case nullable && w == request:
		s.Surface[at+" may be null"] = ""
	case nullable:
		s.Demand(at, "care for null", "")
	}
	for _, value := range of.Enum {
		s.Surface[fmt.Sprintf("%s may be %s", at, value)] = ""
	}
	if w == request {
		s.limits(at, of)
	}
	s.parts(at, w, of)
}

func (s apiSurface) parts(at string, w way, of *schema) {
	for name, property := range of.Properties {
		s.schema(at+"."+name, w, property)
	}
	for _, name := range of.Required {
		if w == request {
			s.Demand(at, name, "")
		} else {
			s.Surface[at+" always has "+name] = ""
		}
	}
	if of.Items != nil {
		s.schema(at+"[]", w, of.Items)
	}
	if strings.HasPrefix(string(of.AdditionalProperties), "{") {
		s.schema(at+".*", w, Decode[*schema](of.AdditionalProperties))
	}
}

func (s apiSurface) limits(at string, of *schema) {
	for name, limit := range map[string]json.Number{
		"minimum": of.Minimum, "maximum": of.Maximum, "minLength": of.MinLength, "maxLength": of.MaxLength,
		"minItems": of.MinItems, "maxItems": of.MaxItems, "maxProperties": of.MaxProperties, "a pattern": json.Number(of.Pattern),
	} {
		if limit != "" {
			s.Demand(at, name, string(limit))
		}
	}
	if len(of.Enum) > 0 {
		s.Demand(at, "a listed value", "")
	}
	if of.Default != nil {
		s.Surface[at+" defaults to"] = string(of.Default)
	}
}
