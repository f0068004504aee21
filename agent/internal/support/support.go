// Package support gathers what somebody far from a gate needs to find its fault, and no secret, plate or name.
package support

import (
	"archive/zip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/boomgate/boomgate/agent/internal/running"
	"github.com/boomgate/boomgate/agent/internal/staff"
	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/internal/configfile"
	"github.com/boomgate/boomgate/internal/secret"
)

// Sources says where a bundle comes from.
type Sources struct {
	GateFile string
	// LogFile is read in place of systemd's journal, unless it is empty.
	LogFile string
	// Doctor is the doctor's report.
	Doctor string
}

type bundle struct {
	archive *zip.Writer
	mask    *masker
	gaps    []string
	err     error
}

// Write makes a zip archive of whatever can be had, and returns why each other part could not.
func Write(ctx context.Context, from Sources, to io.Writer) (gaps []string, err error) {
	b := &bundle{archive: zip.NewWriter(to), mask: &masker{public: map[string]bool{}}}
	gate, faults := configfile.Load(from.GateFile, config.ParseGate)
	if faults == nil {
		if token, err := secret.Read(staff.TokenFile(gate.DataDir)); err == nil {
			b.mask.hide(token)
		}
	}
	// These come first, since they say what to mask in the rest.
	wiring := readSettings[config.Gate](from.GateFile, b.mask)
	if path := wiring.file("lot_file"); path != "" {
		b.add("lot.txt", b.mask.known)(readSettings[config.Lot](path, b.mask).masked())
	}
	b.add("gate.txt", b.mask.known)(wiring.masked())

	b.add("doctor.txt", b.mask.text)(from.Doctor+"\n", nil)
	b.add("computer.txt", b.mask.known)(describeComputer(), nil)
	if faults == nil {
		b.add("status.json", b.mask.json)(status(ctx, gate))
		b.add("data.txt", b.mask.text)(listFolder(gate.DataDir))
	} else {
		b.add("status.json", nil)("", errors.New("the gate file has faults"))
	}
	if from.LogFile != "" {
		b.add("log.txt", b.mask.log)(endOfFile(from.LogFile))
	} else {
		b.add("log.txt", b.mask.log)(serviceLog(ctx))
		// A weak power supply and an adapter that drops off the bus show only here.
		b.add("kernel.txt", b.mask.text)(journal(ctx, "--dmesg"))
		b.add("service.txt", b.mask.text)(output(ctx, "systemctl", "show", "boomgate.service",
			"--property=UnitFileState,ActiveState,SubState,Result,NRestarts,ActiveEnterTimestamp,DropInPaths,MemoryCurrent"))
	}
	if len(b.gaps) > 0 {
		b.write("missing.txt", strings.Join(b.gaps, "\n")+"\n")
	}
	return b.gaps, errors.Join(b.err, b.archive.Close(), ctx.Err())
}

// add takes a part as its source returns it.
func (b *bundle) add(name string, mask func(string) string) func(string, error) {
	return func(text string, err error) {
		if err != nil {
			b.gaps = append(b.gaps, name+": "+b.mask.text(err.Error()))
		} else {
			b.write(name, mask(text))
		}
	}
}

func (b *bundle) write(name, text string) {
	entry, err := b.archive.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Deflate, Modified: time.Now()})
	if err == nil {
		_, err = io.WriteString(entry, text)
	}
	b.err = errors.Join(b.err, err)
}

func status(ctx context.Context, gate *config.Gate) (string, error) {
	switch agent, err := running.Find(ctx, gate); {
	case err != nil:
		return "", err
	case agent == nil:
		return "", errors.New("the gate is not running")
	default:
		text, err := json.MarshalIndent(agent.Status, "", "  ")
		return string(text) + "\n", err
	}
}

// json masks each string of a document as a message.
func (m *masker) json(document string) string {
	return quoted.ReplaceAllStringFunc(document, func(literal string) string {
		inner, _ := strconv.Unquote(literal) // Go reads every escape that it writes in JSON.
		masked, _ := json.Marshal(m.text(inner))
		return string(masked)
	})
}

func (m *masker) log(log string) string {
	var masked strings.Builder
	for line := range strings.Lines(log) {
		fmt.Fprintln(&masked, m.logLine(strings.TrimRight(line, "\r\n")))
	}
	return masked.String()
}
