package cloudcli

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/boomgate/boomgate/internal/parking/pricelist"
)

type checkedFile struct {
	Lot     string `json:"lot"`
	Version int64  `json:"version"`
}

func (f checkedFile) String() string {
	return fmt.Sprintf("Version %d of lot %s is a good file.", f.Version, f.Lot)
}

type fileChange struct {
	Version int64              `json:"version"`
	Was     int64              `json:"was"`
	Changed bool               `json:"changed"`
	Diff    string             `json:"diff"`
	Prices  []pricelist.Sample `json:"prices"`
}

func (c fileChange) String() string {
	if !c.Changed {
		return fmt.Sprintf("No change: version %d is in force with the same settings.", c.Version)
	}
	return c.Diff + "\n" + pricelist.Table{Samples: c.Prices}.String()
}

type storedFile struct {
	Lot string `json:"lot"`
	fileChange
}

func (f storedFile) String() string {
	if !f.Changed {
		return f.fileChange.String()
	}
	return fmt.Sprintf("%v\n\nVersion %d of lot %s is in force. \"config status %[3]s\" shows which gates have it.", f.fileChange, f.Version, f.Lot)
}

type filePreview struct {
	OK     bool `json:"ok"`
	Faults []struct {
		Line    int    `json:"line,omitempty"`
		Key     string `json:"key,omitempty"`
		Problem string `json:"problem"`
	} `json:"faults"`
	fileChange
}

func (p filePreview) String() string {
	var parts []string
	if p.Version != 0 {
		parts = append(parts, p.fileChange.String())
	}
	for _, fault := range p.Faults {
		parts = append(parts, strings.TrimPrefix(fault.Key+": "+fault.Problem, ": "))
	}
	return strings.Join(parts, "\n\n")
}

type fileVersion struct {
	Version  int64     `json:"version"`
	Author   string    `json:"author"`
	At       time.Time `json:"at"`
	Restores int64     `json:"restores,omitempty"`
	Gates    []string  `json:"gates"`
}

type fileHistory struct {
	Versions []fileVersion `json:"versions"`
	More     bool          `json:"more"`
}

func (h fileHistory) String() string {
	text := columns("VERSION\tTIME\tAUTHOR\tRESTORES\tGATES", h.Versions, func(v fileVersion) []string {
		return []string{versionText(v.Version), v.At.Format(time.RFC3339), v.Author, versionText(v.Restores), strings.Join(v.Gates, " ")}
	})
	if h.More {
		text += fmt.Sprintf("\nFor more, add --before %d.", h.Versions[len(h.Versions)-1].Version)
	}
	return text
}

type gateFile struct {
	Gate    string `json:"gate"`
	Online  bool   `json:"online"`
	Version int64  `json:"version"`
	Refusal string `json:"refusal,omitempty"`
}

type fileRollout struct {
	Lot     string     `json:"lot"`
	Version int64      `json:"version"`
	Gates   []gateFile `json:"gates"`
}

func (r fileRollout) String() string {
	return fmt.Sprintf("Version %d of lot %s is in force.\n", r.Version, r.Lot) + columns("GATE\tONLINE\tVERSION\tSTATE", r.Gates, func(g gateFile) []string {
		state := "up to date"
		switch {
		case g.Refusal != "":
			state = fmt.Sprintf("refused: %q", g.Refusal)
		case g.Version < r.Version:
			state = "behind"
		case g.Version > r.Version:
			state = "ahead of the cloud"
		}
		return []string{g.Gate, strconv.FormatBool(g.Online), versionText(g.Version), state}
	})
}

func versionText(version int64) string {
	if version == 0 {
		return ""
	}
	return strconv.FormatInt(version, 10)
}
