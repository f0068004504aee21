package sheet

import (
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxRowBytes bounds the cells that one row can cost.
const maxRowBytes = 64 << 10

var (
	lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")
	// bareFormula is a quotedFormula as many programs write it, which is not CSV.
	bareFormula = regexp.MustCompile(`=("[^",;|\t\n]+")`)
	totalLabel  = regexp.MustCompile(`^(?i:(grand )?totals?|sum|合计|总计|合計)[:：]?$`)
)

// Read returns a file's table. The first of the columns is the Required one that tells its rows apart.
// The error is a *Faults, or wraps ErrTooLarge. The faults of single rows are left for Table.Err.
func Read(file []byte, columns []Column, options Options) (*Table, error) {
	if len(file) > MaxBytes {
		return nil, fmt.Errorf("%w: the limit is %d MiB", ErrTooLarge, MaxBytes>>20)
	}
	text, err := decode(file, options.Charset)
	if err != nil {
		return nil, err
	}
	text = bareFormula.ReplaceAllString(text, "$1")
	head, err := findHeader(text, columns)
	if err != nil {
		return nil, err
	}
	t := &Table{Ignored: head.ignored, options: options, places: map[string]int{}}
	for place, found := range head.columns {
		t.places[found.Name] = place
	}
	t.checkTitles(head, text[:head.start])
	return t, t.readRows(head, text[head.start:])
}

// decode returns the file's text, in which every line ends with "\n".
func decode(file []byte, charset string) (string, error) {
	named, err := htmlindex.Get(cmp.Or(charset, "utf-8"))
	if err != nil {
		return "", oneFault(0, "%.40q is not a known charset, such as gbk, shift_jis or windows-1252", charset)
	}
	decoded, _, err := transform.Bytes(unicode.BOMOverride(named.NewDecoder()), file)
	text := lineEnds.Replace(string(decoded))
	if sound, _, damaged := strings.Cut(text, string(utf8.RuneError)); damaged || err != nil {
		return "", oneFault(1+strings.Count(sound, "\n"),
			"it is a workbook, or text in another encoding: save it as CSV UTF-8, or name its encoding, such as charset=gbk or charset=windows-1252")
	}
	return text, nil
}

// checkTitles finds rows above the header, where sorting a sheet or joining two files can leave them.
func (t *Table) checkTitles(head header, titles string) {
	for i, line := range strings.Split(titles, "\n") {
		cells := firstRow(line, head.separator)
		if strings.ContainsAny(head.keyOf(cells), "0123456789") && filled(cells) > max(1, len(head.columns)/2) {
			t.faults.Add(i+1, "", "it looks like a row, but the header is below it, on line %d: move the header up, or remove this line", head.line)
		}
	}
}

func filled(cells []string) (n int) {
	for _, cell := range cells {
		if saysAnything(cell) {
			n++
		}
	}
	return n
}

// readRows takes the text from the header on.
func (t *Table) readRows(head header, text string) error {
	source := &io.LimitedReader{R: strings.NewReader(text)}
	reader := newReader(source, head.separator)
	for line := head.line; ; {
		source.N = maxRowBytes
		start := reader.InputOffset()
		cells, err := reader.Read()
		raw := text[start:reader.InputOffset()]
		first := line + len(raw) - len(strings.TrimLeft(raw, "\n"))
		line += strings.Count(raw, "\n")
		switch {
		case source.N == 0:
			return oneFault(first, "the row is over %d KiB, or has a quote that is never closed", maxRowBytes>>10)
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			t.faults.Add(first, "", `a quote is out of place, or never closed: put quotes round the whole cell, and write one within it as ""`)
		case start > 0:
			t.addRow(head, first, cells)
		}
		if len(t.Rows)+t.faults.More > MaxRows {
			return fmt.Errorf("%w: the limit is %d rows", ErrTooLarge, MaxRows)
		}
	}
}

func (t *Table) addRow(head header, line int, cells []string) {
	for i, cell := range cells {
		cells[i] = unguard(Clean(cell))
	}
	if filled(cells) == 0 || head.repeatedBy(cells) || t.isTotal(cells, head.keyOf(cells)) {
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
func (t *Table) isTotal(cells []string, key string) bool {
	at := slices.IndexFunc(cells, saysAnything)
	if !totalLabel.MatchString(cells[at]) {
		return false
	}
	// Total is also a firm, and Sum a surname: beside such a label, a key that is not the count of rows is a row's own.
	if key != "" && key != cells[at] && key != strconv.Itoa(len(t.Rows)) {
		return false
	}
	if filled(cells) == 1 {
		return strings.Trim(cells[at], "ABCDEFGHIJKLMNOPQRSTUVWXYZ") != ""
	}
	return !slices.ContainsFunc(cells[at+1:], func(cell string) bool { return cell != "" && !figurePattern.MatchString(fold(cell)) })
}

func newReader(from io.Reader, separator rune) *csv.Reader {
	reader := csv.NewReader(from)
	reader.Comma, reader.FieldsPerRecord, reader.TrimLeadingSpace = separator, -1, separator != '\t'
	return reader
}

// firstRow returns the cells with which a text begins, or nil if they are not CSV.
func firstRow(text string, separator rune) []string {
	cells, err := newReader(strings.NewReader(text[:min(len(text), maxRowBytes)]), separator).Read()
	if err != nil {
		return nil
	}
	return cells
}
