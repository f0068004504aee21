package sheet

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxRowBytes bounds the cells that one row can cost.
const maxRowBytes = 64 << 10

var (
	errLongRow        = fmt.Errorf("the row is over %d KiB, or has a quote that is never closed", maxRowBytes>>10)
	lineEnds          = strings.NewReplacer("\r\n", "\n", "\r", "\n")
	paddingAfterQuote = regexp.MustCompile(`" +([,;\t\n])`)
	totalLabel        = regexp.MustCompile(`^(?i:(grand )?totals?|sum|合计|总计|合計)[:：]?$`)
)

// Read returns a file's table. Its error is a *Faults, or wraps ErrTooLarge. The faults of single rows are left for Table.Err.
func Read(file []byte, columns []Column, options Options) (*Table, error) {
	if len(file) > MaxBytes {
		return nil, fmt.Errorf("%w: the limit is %d MiB", ErrTooLarge, MaxBytes>>20)
	}
	text, err := decode(file, options.Charset)
	if err != nil {
		return nil, err
	}
	head, err := findHeader(text, columns)
	if err != nil {
		return nil, err
	}
	t := &Table{Ignored: head.ignored, options: options, places: map[string]int{}}
	for place, found := range head.columns {
		t.places[found.Name] = place
	}
	return t, t.readRows(head, text[head.end:])
}

// decode returns the file's text, in which every line ends with "\n".
func decode(file []byte, charset string) (string, error) {
	if bytes.HasPrefix(file, []byte("PK\x03\x04")) || bytes.HasPrefix(file, []byte("\xd0\xcf\x11\xe0")) {
		return "", oneFault(0, "it is a workbook: save it as CSV UTF-8")
	}
	named := encoding.Nop
	if charset != "" {
		var err error
		if named, err = htmlindex.Get(charset); err != nil {
			return "", oneFault(0, "%.40q is not a known charset, such as gbk, shift_jis or windows-1252", charset)
		}
	}
	decoded, _, err := transform.Bytes(unicode.BOMOverride(named.NewDecoder()), file)
	if err != nil {
		return "", oneFault(0, "it cannot be read as text: %v", err)
	}
	text := lineEnds.Replace(string(decoded))
	if bad := strings.IndexRune(text, utf8.RuneError); bad >= 0 {
		return "", oneFault(1+strings.Count(text[:bad], "\n"),
			"the text is in another encoding: save the file as CSV UTF-8, or name its encoding, such as charset=gbk or charset=windows-1252")
	}
	return text + "\n", nil
}

func (t *Table) readRows(head header, body string) error {
	source := &rationed{from: strings.NewReader(body)}
	reader := newReader(source, head.separator)
	for line := head.line + 1; ; {
		source.left = maxRowBytes
		start := reader.InputOffset()
		cells, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return nil
		}
		skipped := body[start:reader.InputOffset()]
		raw := strings.TrimLeft(skipped, "\n")
		first := line + len(skipped) - len(raw)
		line += strings.Count(skipped, "\n")
		switch {
		case errors.Is(err, errLongRow):
			return oneFault(first, "%v", err)
		case err != nil:
			if cells = splitLoosely(raw, head.separator); cells == nil {
				t.faults.Add(first, "", `a quote is out of place, or never closed: write one within a text as ""`)
			}
		}
		t.addRow(head, first, cells)
		if len(t.Rows)+t.faults.More > MaxRows {
			return fmt.Errorf("%w: the limit is %d rows", ErrTooLarge, MaxRows)
		}
	}
}

func (t *Table) addRow(head header, line int, cells []string) {
	for i, cell := range cells {
		cells[i] = unguard(Clean(cell))
	}
	if !slices.ContainsFunc(cells, saysAnything) || head.repeatedBy(cells) || isTotal(cells) {
		return
	}
	if slices.ContainsFunc(cells[min(len(cells), len(head.names)):], saysAnything) {
		t.faults.Add(line, "", "it has more cells than the header's %d: put quotes round a text that has %q in it", len(head.names), head.separator)
		return
	}
	row := Row{Line: line, table: t, cells: make([]string, len(head.columns))}
	for place, column := range head.columns {
		switch {
		case column.index < len(cells):
			row.cells[place] = cells[column.index]
		case column.Need != Optional:
			row.Fault(column.Name, "the row ends before this column")
			return
		}
	}
	t.Rows = append(t.Rows, row)
}

// isTotal knows a row of totals by its label, with only numbers beside it. With none, a label in capitals could be a plate.
func isTotal(cells []string) bool {
	at := slices.IndexFunc(cells, saysAnything)
	if !totalLabel.MatchString(cells[at]) {
		return false
	}
	rest := strings.Join(cells[at+1:], "")
	if rest == "" {
		return strings.Trim(cells[at], "ABCDEFGHIJKLMNOPQRSTUVWXYZ") != ""
	}
	return !slices.ContainsFunc(cells[at+1:], func(cell string) bool { return cell != "" && !figurePattern.MatchString(fold(cell)) })
}

func newReader(from io.Reader, separator rune) *csv.Reader {
	reader := csv.NewReader(from)
	reader.Comma, reader.FieldsPerRecord, reader.TrimLeadingSpace = separator, -1, separator != '\t'
	return reader
}

// splitLoosely splits a line whose quotes were typed by hand. It returns nil if a quote runs on past the line's end,
// since that would swallow the rows below.
func splitLoosely(line string, separator rune) []string {
	reader := newReader(strings.NewReader(paddingAfterQuote.ReplaceAllString(line, `"$1`)), separator)
	reader.LazyQuotes = true
	cells, err := reader.Read()
	if err != nil || strings.Contains(strings.Join(cells, ""), "\n") {
		return nil
	}
	return cells
}

// rationed fails once it has given more than it had left.
type rationed struct {
	from io.Reader
	left int
}

func (r *rationed) Read(into []byte) (int, error) {
	if r.left < 0 {
		return 0, errLongRow
	}
	n, err := r.from.Read(into)
	r.left -= n
	return n, err
}
