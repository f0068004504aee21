package sheet

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

const (
	// maxTitleLines is how far down the header may be.
	maxTitleLines = 50
	separators    = ",;\t|"
)

var remark = regexp.MustCompile(`\(.*\)|\[.*\]`)

type header struct {
	// start is its offset in the text.
	line, start int
	separator   rune
	// names are all of its cells, as keys.
	names   []string
	columns []placed
	ignored []string
	// twice is a column that two of its cells name equally well.
	twice string
}

type placed struct {
	Column
	index int
}

// findHeader returns the first of the lines that name the most columns.
func findHeader(text string, columns []Column) (best header, err error) {
	number, start := 0, 0
	for line := range strings.Lines(text) {
		if number++; number > maxTitleLines {
			break
		}
		for _, separator := range separators {
			if h := matchHeader(firstRow(text[start:], separator), columns); line != "\n" && len(h.columns) > len(best.columns) {
				best = h
				best.line, best.start, best.separator = number, start, separator
			}
		}
		start += len(line)
	}
	var all, missing []string
	for _, column := range columns {
		all = append(all, column.Name)
		if column.Need == Required && !slices.ContainsFunc(best.columns, func(p placed) bool { return p.Name == column.Name }) {
			missing = append(missing, column.Name)
		}
	}
	switch {
	case strings.TrimSpace(text) == "":
		err = oneFault(0, "it is empty")
	case len(best.columns) == 0:
		err = oneFault(0, "it has no header: its first row must name the columns, from %s", strings.Join(all, ", "))
	case len(missing) > 0:
		err = oneFault(best.line, "the header has no column named %s", strings.Join(missing, " or "))
	case best.twice != "":
		err = oneFault(best.line, "two columns both mean %s: rename or remove one", best.twice)
	}
	return best, err
}

func matchHeader(cells []string, columns []Column) (h header) {
	for _, cell := range cells {
		h.names = append(h.names, key(cell))
	}
	used := make([]bool, len(cells))
	for _, column := range columns {
		// A column's own name outranks its aliases.
		found := h.indexes(column.Name)
		if len(found) == 0 {
			found = h.indexes(column.Aliases...)
		}
		if len(found) > 1 {
			h.twice = column.Name
		}
		if len(found) > 0 {
			h.columns, used[found[0]] = append(h.columns, placed{column, found[0]}), true
		}
	}
	for i, cell := range cells {
		if !used[i] && h.names[i] != "" {
			h.ignored = append(h.ignored, Clean(cell))
		}
	}
	return h
}

func (h header) indexes(names ...string) (found []int) {
	for _, name := range names {
		wanted := key(name)
		for i, has := range h.names {
			if has == wanted && !slices.Contains(found, i) {
				found = append(found, i)
			}
		}
	}
	return found
}

// keyOf returns a row's cell in the first of the caller's columns.
func (h header) keyOf(cells []string) string {
	if at := h.columns[0].index; at < len(cells) {
		return cells[at]
	}
	return ""
}

// repeatedBy reports whether a row is the header again, as in files that were joined.
func (h header) repeatedBy(cells []string) bool {
	return !slices.ContainsFunc(h.columns, func(p placed) bool { return p.index >= len(cells) || key(cells[p.index]) != h.names[p.index] })
}

// SameName reports whether two names differ only in case, width, spacing or punctuation.
func SameName(a, b string) bool { return bare(fold(a)) == bare(fold(b)) }

func key(name string) string { return bare(remark.ReplaceAllString(fold(name), "")) }

func bare(name string) string {
	return strings.Map(func(r rune) rune {
		if !isWordy(r) {
			return -1
		}
		return unicode.ToLower(r)
	}, name)
}
