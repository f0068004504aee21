package setup

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/boomgate/boomgate/config"
)

// draft is a file that grows a line at a time. Its own parser judges each line, so no rule is written twice.
type draft struct {
	text  string
	parse func(text []byte) error
	// table begins the keys of the table being written, as faults spell them.
	table string
}

func newDraft[File any](parse func(string, []byte) (*File, error), heading string) *draft {
	return &draft{text: heading + "\n", parse: func(text []byte) error {
		_, err := parse("", text)
		return err
	}}
}

func (d *draft) begin(header, table string) {
	d.text += "\n" + header + "\n"
	d.table = table + "."
}

// add takes a value that is written as TOML.
func (d *draft) add(key, value string) { d.text += key + " = " + value + "\n" }

// try is add, unless the value is at fault.
func (d *draft) try(key, value string) error {
	next := *d
	next.add(key, value)
	if err := next.faultIn(key); err != nil {
		return err
	}
	*d = next
	return nil
}

// faultIn returns what is wrong with a key or within it. That may be that it is missing.
func (d *draft) faultIn(key string) error {
	faults, _ := errors.AsType[config.Faults](d.parse([]byte(d.text)))
	for _, fault := range faults {
		if rest, found := strings.CutPrefix(fault.Key, d.table+key); found && (rest == "" || rest[0] == '[') {
			return errors.New(fault.Problem)
		}
	}
	return nil
}

// textFor takes an answer as a key's value, once each of tidy has changed it.
func (d *draft) textFor(key string, tidy ...func(string) string) func(string) error {
	return func(answer string) error {
		for _, change := range tidy {
			answer = change(answer)
		}
		return d.try(key, strconv.Quote(answer))
	}
}

func (d *draft) numberFor(key string) func(string) error {
	return func(answer string) error {
		n, err := strconv.Atoi(answer)
		if err != nil {
			return fmt.Errorf("%.70q is not a whole number", answer)
		}
		return d.try(key, strconv.Itoa(n))
	}
}
