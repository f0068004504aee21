package support

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// minSecret is in bytes. Hiding every "in" or "1" would leave no log.
const minSecret = 4

// masker takes plates, names and secrets out of text.
//
// The gate's messages quote whatever came from a camera, a file or a person, so quoted text keeps only its shape.
// What looks like a plate or a token is masked outside quotes too, for messages that are not the gate's own.
type masker struct {
	// public are the keys and the shown values of the gate's files.
	public  map[string]bool
	secrets []string
}

func (m *masker) hide(secret string) {
	if len(secret) >= minSecret {
		m.secrets = append(m.secrets, secret)
		// The longest goes first, in case one holds another.
		slices.SortFunc(m.secrets, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	}
}

// shape has x for each letter, # for each digit and ? for each byte that is not text. That shows a wrong template or charset.
func shape(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case unicode.IsLetter(r) || unicode.IsMark(r):
			return 'x'
		case unicode.IsNumber(r):
			return '#'
		case r > unicode.MaxASCII:
			return '?'
		}
		return r
	}, text)
}

const quotedPattern = `"(?:[^"\\]|\\.)*"`

var (
	quoted      = regexp.MustCompile(quotedPattern)
	urlPassword = regexp.MustCompile(`://\S*@`)
	// Times, devices and places in the code come first, so that they are matched whole and kept.
	word     = regexp.MustCompile(`\d{4}-\d\d-\d\dT[\d:.+Z-]+|/dev/[^\s"]+|\+0x[0-9a-f]+|[\pL\pN][\pL\pN_·-]*`)
	harmless = regexp.MustCompile(`^(\d{4}-\d\d-\d\dT|/dev/|\+0x)`)
	// The values in a stack trace can spell anything.
	hexadecimal = regexp.MustCompile(`^(0x[0-9a-f]+|[0-9a-f]{32,})$`)
)

// text masks a message.
func (m *masker) text(text string) string {
	var masked strings.Builder
	for line := range strings.Lines(text) {
		masked.WriteString(m.words(m.quotes(line)))
	}
	return masked.String()
}

func (m *masker) quotes(line string) string {
	if strings.Contains(quoted.ReplaceAllString(line, ""), `"`) {
		// A message that was cut short does not say which parts are quoted.
		before, rest, _ := strings.Cut(line, `"`)
		return before + `"` + shape(rest)
	}
	return quoted.ReplaceAllStringFunc(line, func(literal string) string {
		switch inner, err := strconv.Unquote(literal); {
		case err != nil:
			return shape(literal)
		case m.public[inner]:
			return literal
		default:
			return strconv.Quote(shape(inner))
		}
	})
}

func (m *masker) words(text string) string {
	return word.ReplaceAllStringFunc(m.known(text), func(w string) string {
		if !m.public[w] && !harmless.MatchString(w) && looksPrivate(w) {
			return shape(w)
		}
		return w
	})
}

// known masks only what is known to be secret.
func (m *masker) known(text string) string {
	for _, secret := range m.secrets {
		if !m.public[secret] {
			text = strings.ReplaceAll(text, secret, "***")
		}
	}
	return urlPassword.ReplaceAllString(text, "://***@")
}

func looksPrivate(word string) bool {
	const shortestPlate, shortestToken = 4, 20
	has := func(kind func(rune) bool) bool { return strings.ContainsFunc(word, kind) }
	plate := len(word) >= shortestPlate && has(unicode.IsLetter) && !has(unicode.IsLower)
	token := len(word) >= shortestToken && has(unicode.IsUpper)
	return (plate || token) && has(unicode.IsDigit) || hexadecimal.MatchString(word)
}

var (
	record    = regexp.MustCompile(`\btime=\S+ level=\S+ msg=`)
	attribute = regexp.MustCompile(`^([\w.]+)=(` + quotedPattern + `|[^\s"]*)(?: |$)`)
	// shownAttributes are masked as messages. Any other keeps only its shape, so one that is added later is safe.
	shownAttributes = strings.Fields(`time level msg error text code subject gate lane lot version booth broker neighbour address
		from to until file at id stay stays_retimed verdict arm amount action outcome`)
)

// logLine masks a line of the gate's log, with whatever the journal put before it.
func (m *masker) logLine(line string) string {
	start := record.FindStringIndex(line)
	if start == nil {
		return m.text(line)
	}
	var fields []string
	for rest := line[start[0]:]; rest != ""; {
		found := attribute.FindStringSubmatch(rest)
		if found == nil {
			fields = append(fields, shape(rest))
			break
		}
		rest = rest[len(found[0]):]
		mask := shape
		if slices.Contains(shownAttributes, found[1]) {
			mask = m.text
		}
		if inner, err := strconv.Unquote(found[2]); err == nil {
			fields = append(fields, found[1]+"="+strconv.Quote(mask(inner)))
		} else {
			fields = append(fields, found[1]+"="+mask(found[2]))
		}
	}
	return m.text(line[:start[0]]) + strings.Join(fields, " ")
}
