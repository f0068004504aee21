package config

import (
	"bytes"
	"sort"

	"github.com/pelletier/go-toml/v2/unstable"
)

// lineIndex learns on which line each key of a valid TOML document is set.
type lineIndex struct {
	lineEnds []int
	lines    map[key]int
	// items counts the tables so far in each array of tables.
	items map[key]int
}

func keyLines(text []byte) map[key]int {
	index := lineIndex{lines: map[key]int{}, items: map[key]int{}}
	end := 0
	for line := range bytes.Lines(text) {
		end += len(line)
		index.lineEnds = append(index.lineEnds, end)
	}
	var parser unstable.Parser
	parser.Reset(text)
	var table key
	for parser.NextExpression() {
		switch node := parser.Expression(); node.Kind {
		case unstable.Table, unstable.ArrayTable:
			table = index.follow("", node)
		case unstable.KeyValue:
			index.descend(index.follow(table, node), node.Value())
		default:
		}
	}
	return index.lines
}

// follow notes each part of node's dotted key and returns the whole path.
func (x *lineIndex) follow(at key, node *unstable.Node) key {
	for parts := node.Key(); parts.Next(); {
		part := parts.Node()
		line := sort.SearchInts(x.lineEnds, int(part.Raw.Offset)+1) + 1
		at = at.dot(string(part.Data))
		x.note(at, line)
		if node.Kind == unstable.ArrayTable && parts.IsLast() {
			x.items[at]++
		}
		if count := x.items[at]; count > 0 {
			at = at.item(count - 1)
			x.note(at, line)
		}
	}
	return at
}

func (x *lineIndex) note(at key, line int) {
	if x.lines[at] == 0 {
		x.lines[at] = line
	}
}

func (x *lineIndex) descend(at key, value *unstable.Node) {
	children := value.Children()
	for i := 0; children.Next(); i++ {
		switch child := children.Node(); value.Kind {
		case unstable.InlineTable:
			x.descend(x.follow(at, child), child.Value())
		case unstable.Array:
			x.descend(at.item(i), child)
		default:
		}
	}
}
