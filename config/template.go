package config

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
)

// Template is the text of a camera's frame. It holds {plate}, and may hold
// {confidence}, {skip} for any text, and {skip:N} for N characters.
type Template string

const maxTemplateLength = 200

var (
	templateField = regexp.MustCompile(`\{[a-zA-Z_]+(?::\w*)?\}`)
	fixedSkip     = regexp.MustCompile(`^\{skip:([1-9]\d?)\}$`)
)

// Compile returns an expression that matches a frame's text, with the groups
// "plate" and, if the template has one, "confidence".
func (t Template) Compile() (*regexp.Regexp, error) {
	text := string(t)
	switch {
	case len(text) > maxTemplateLength:
		return nil, fmt.Errorf("is over the limit of %d bytes", maxTemplateLength)
	case strings.Count(text, "{plate}") != 1:
		return nil, errors.New("must hold {plate} once")
	case strings.Count(text, "{confidence}") > 1:
		return nil, errors.New("must not hold {confidence} twice")
	}
	literals := templateField.Split(text, -1)
	pattern := regexp.QuoteMeta(literals[0])
	// Fixed text marks its own beginning, so noise may come before it.
	if pattern == "" {
		pattern = "^"
	}
	unended := ""
	for i, field := range templateField.FindAllString(text, -1) {
		before, after := literals[i], literals[i+1]
		if width := fixedSkip.FindStringSubmatch(field); width != nil {
			pattern += ".{" + width[1] + "}"
		} else {
			expression, err := fieldPattern(field, before+after)
			if err != nil {
				return nil, err
			}
			if unended != "" {
				return nil, fmt.Errorf("needs a separator between %s and %s", unended, field)
			}
			pattern, unended = pattern+expression, field
		}
		if after != "" {
			pattern, unended = pattern+regexp.QuoteMeta(after), ""
		}
	}
	return regexp.Compile(pattern + "$")
}

func fieldPattern(field, neighbours string) (string, error) {
	switch field {
	case "{plate}":
		// A frame with a field too many must fail to match, not lengthen the plate.
		excluded := `\n`
		for _, separator := range ",;|\t\"" {
			if strings.ContainsRune(neighbours, separator) {
				excluded += string(separator)
			}
		}
		return `(?P<plate>[^` + excluded + `]*?)`, nil
	case "{confidence}":
		return ` *(?P<confidence>\d+(?:\.\d+)?)? *`, nil
	case "{skip}":
		return `.*?`, nil
	}
	return "", fmt.Errorf("%s is not a field: use {plate}, {confidence}, {skip}, or {skip:1} to {skip:99}", field)
}
