package revision

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/boomgate/boomgate/internal/bom"
	"github.com/boomgate/boomgate/internal/parking/policy"
)

// Renumber returns a file under another version, and otherwise byte for byte. UTF-16 becomes UTF-8.
func Renumber(file *policy.Policy, version int64) (*policy.Policy, error) {
	text, err := bom.ToUTF8(file.Text)
	if err != nil {
		return nil, err
	}
	var mark []byte
	if !bytes.Equal(text, file.Text) {
		mark = []byte("\ufeff")
	}
	var parser unstable.Parser
	parser.Reset(text)
	// Top-level keys come before any table's, so the first of this name is the lot's.
	for parser.NextExpression() {
		node := parser.Expression()
		if node.Kind != unstable.KeyValue {
			continue
		}
		if key := node.Key(); key.Next() && string(key.Node().Data) == "version" {
			at := node.Value().Raw
			return policy.ParseAny(fileName, slices.Concat(mark, text[:at.Offset], strconv.AppendInt(nil, version, 10), text[at.Offset+at.Length:]))
		}
	}
	return nil, fmt.Errorf("%s: version: is required", fileName)
}

// Plain is a file as it is shown and compared: UTF-8, with no mark and Unix line ends.
func Plain(file *policy.Policy) string {
	text, _ := bom.ToUTF8(file.Text) // It was decoded when it was parsed.
	return strings.ReplaceAll(string(text), "\r\n", "\n")
}

func diff(was, is *policy.Policy) string {
	to := fmt.Sprintf("version %d", is.Version)
	if was == nil {
		return udiff.Unified("nothing", to, "", Plain(is))
	}
	return udiff.Unified(fmt.Sprintf("version %d", was.Version), to, Plain(was), Plain(is))
}
