package modbus

import (
	"bytes"
	"encoding/hex"
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/drivers/internal/contract"
)

func TestRequestsMatchThePublishedFrames(t *testing.T) {
	for want, r := range map[string]request{
		"010500000000cdca": offRequest(0),
		"0105020000050c71": pulseRequest(0, 500*time.Millisecond),
		"0105020000078db0": pulseRequest(0, 700*time.Millisecond),
		"0105020100055db1": pulseRequest(1, 500*time.Millisecond),
		"0101000000083dcc": readRequest(readCoils, 7),
		"01020000000879cc": readRequest(readInputs, 7),
	} {
		if got := hex.EncodeToString(r.encode(1)); got != want {
			t.Errorf("%+v is %s, want %s", r, got, want)
		}
	}
}

func TestFindReply(t *testing.T) {
	poll, pulse := readRequest(readInputs, 7), pulseRequest(0, 500*time.Millisecond)
	for _, test := range []struct {
		name     string
		request  request
		received string
		data     bits
		err      error
	}{
		{"inputs", poll, "01020103e189", bits{3}, nil},
		{"after noise", poll, "ff010201" + "01020103e189", bits{3}, nil},
		{"after its echo", poll, "01020000000879cc" + "01020103e189", bits{3}, nil},
		{"only its echo", poll, "01020000000879cc", nil, errNoReply},
		{"unfinished", poll, "01020103e1", nil, errNoReply},
		{"damaged", poll, "01020107e189", nil, errNoReply},
		{"another function's", poll, "010101019048", nil, errNoReply},
		{"pulse", pulse, "0105020000050c71", nil, nil},
		{"another relay's", pulse, "0105020100055db1", nil, errNoReply},
		{"exception", pulse, "0185030291", nil, exception(3)},
		{"damaged exception", pulse, "0185020291", nil, errNoReply},
	} {
		received, err := hex.DecodeString(test.received)
		contract.Must(t, err)
		data, err := test.request.findReply(test.request.encode(1), received)
		if !bytes.Equal(data, test.data) || !errors.Is(err, test.err) {
			t.Errorf("%s: got %v, %v, want %v, %v", test.name, data, err, test.data, test.err)
		}
	}
}

func TestDebounce(t *testing.T) {
	for _, test := range []struct {
		debounce time.Duration
		samples  string
		// changes lists the samples at which the input is reported.
		changes []int
	}{
		{0, "0100", []int{0, 1, 2}},
		{30 * time.Millisecond, "0101011101100", []int{0, 6, 12}},
		{120 * time.Millisecond, "100010000", []int{0, 8}},
	} {
		var changes []int
		var at int
		l := newLoops([]config.Input{{Debounce: test.debounce}}, func(_ int, active bool) {
			if changes = append(changes, at); active != (test.samples[at] == '1') {
				t.Errorf("%s: sample %d was reported as %v", test.samples, at, active)
			}
		})
		for at = range len(test.samples) {
			l.sample(bits{test.samples[at] - '0'}, time.Unix(0, 0).Add(time.Duration(at)*pollEvery))
		}
		if !slices.Equal(changes, test.changes) {
			t.Errorf("%s: reported at %v, want %v", test.samples, changes, test.changes)
		}
	}
}
