package doctor

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/warthog618/go-gpiocdev"
)

// checkGPIO asks the kernel about the lines and claims none, since a claim sets a line's level.
func checkGPIO(t topic, name string, wiring wiredLines) []Finding {
	var labels []string
	var matches []*gpiocdev.Chip
	var refused *Finding
	for _, device := range gpiocdev.Chips() {
		path := filepath.Join("/dev", device)
		chip, err := gpiocdev.NewChip(path)
		if errors.Is(err, fs.ErrPermission) {
			refused = new(denied(t, path))
		}
		if err != nil {
			continue
		}
		defer chip.Close()
		if labels = append(labels, chip.Label); name == chip.Label || name == device || sameFile(name, path) {
			matches = append(matches, chip)
		}
	}
	switch {
	case len(matches) == 1:
		return judgeLines(t, matches[0], wiring)
	case len(matches) > 1:
		return []Finding{t.fail(fmt.Sprintf("%d GPIO chips are labelled %q", len(matches), name), "set chip to the path of one")}
	case refused != nil:
		return []Finding{*refused}
	}
	return []Finding{t.fail(fmt.Sprintf("there is no GPIO chip %q; the labels here are %q", name, labels), "set chip to a label that gpiodetect prints")}
}

func sameFile(a, b string) bool {
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(first, second)
}

type chip interface {
	Lines() int
	LineInfo(offset int) (gpiocdev.LineInfo, error)
}

func judgeLines(t topic, chip chip, wiring wiredLines) (findings []Finding) {
	lines := slices.Concat(wiring.outputs, wiring.inputs)
	for _, line := range lines {
		switch info, err := chip.LineInfo(line); {
		case line >= chip.Lines():
			findings = append(findings, t.fail(fmt.Sprintf("the chip has no line %d", line),
				fmt.Sprintf("use 0 to %d: the chip's numbers as gpioinfo prints them, not the header's pins", chip.Lines()-1)))
		case err != nil:
			findings = append(findings, t.fail(fmt.Sprintf("line %d cannot be read: %v", line, err), "use Linux 5.10 or later"))
		case info.Used:
			findings = append(findings, t.fail(fmt.Sprintf("line %d is held by %q", line, info.Consumer),
				"stop that program, turn off the overlay that uses the pin, or choose another line"))
		}
	}
	if findings == nil {
		return []Finding{t.ok("the chip opens, and lines %v are free", lines)}
	}
	return findings
}

// checkGPIORelease finds a Raspberry Pi kernel that goes on driving a line after its program dies.
func checkGPIORelease(t topic, system fs.FS) []Finding {
	switches, _ := fs.Glob(system, "module/pinctrl_*/parameters/persist_gpio_outputs") // The pattern is well formed.
	for _, path := range switches {
		if value, err := fs.ReadFile(system, path); err == nil && strings.TrimSpace(string(value)) == "Y" {
			return []Finding{t.warn("this kernel keeps driving a line after a crash, which can hold an arm up",
				"add dtparam=strict_gpiod to config.txt, and reboot")}
		}
	}
	return nil
}
