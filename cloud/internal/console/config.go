package console

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/boomgate/boomgate/cloud/internal/access"
	"github.com/boomgate/boomgate/cloud/internal/ledger"
	"github.com/boomgate/boomgate/cloud/internal/revision"
	"github.com/boomgate/boomgate/config"
)

// editor is the dot of the template "editor". Base is the version that Text is, or 0 for a new lot.
type editor struct {
	Lot, Text string
	Base      int64
}

// versions is the answer to GET /lots/{lot}/config/versions.
type versions struct {
	Version  int64
	Versions []struct {
		ledger.LotVersion
		Gates []string
	}
	More  bool
	Gates []struct {
		Gate, Refusal string
		Online        bool
		Version       int64
	}
}

type configPage struct {
	versions
	Pager pager
	// Editor is nil for those who may not read the file.
	Editor *editor
}

func configView(v *visit) (page configPage, err error) {
	query := v.query("before")
	query.Set("limit", "20")
	if page.versions, err = get[versions](v, v.inLot("config", "versions"), query); err != nil {
		return page, err
	}
	next := ""
	if page.More {
		next = strconv.FormatInt(page.Versions[len(page.Versions)-1].Version, 10)
	}
	page.Pager = v.pager("before", next)
	// No update touches the editor.
	if v.wantsStream() || !v.actor.Role.Includes(access.Manager) {
		return page, nil
	}
	inForce, err := get[struct{ Text string }](v, v.inLot("config", "versions", strconv.FormatInt(page.Version, 10)), nil)
	page.Editor = &editor{v.lot.ID, inForce.Text, page.Version}
	return page, err
}

// change is the dot of the template "change".
type change struct{ revision.FileChange }

// diffLine has the class of its colour.
type diffLine struct{ Class, Text string }

var diffClasses = map[byte]string{'+': "added", '-': "removed", '@': "quiet"}

// Lines leaves out the two that name the files.
func (c change) Lines() (lines []diffLine) {
	for line := range strings.Lines(c.Diff) {
		lines = append(lines, diffLine{diffClasses[line[0]], strings.TrimSuffix(line, "\n")})
	}
	return lines[min(2, len(lines)):]
}

// Entering gives a sample's entry on the clock of the file that it was priced by, whose zone may be new.
func (change) Entering(t time.Time) string { return t.Format("15:04") }

type versionPage struct {
	ledger.LotVersion
	change
	Text string
}

func versionView(v *visit) (versionPage, error) {
	return get[versionPage](v, v.inLot("config", "versions", v.r.PathValue("version")), nil)
}

type previewPart struct {
	change
	OK      bool
	Faults  []revision.FileFault
	Version int64
	Lot     string `json:"-"`
	// Overtaken says that somebody put another version in force after the edit began.
	Overtaken bool `json:"-"`
}

// previewView takes its lot from the query, since a new one has no pages yet.
func previewView(v *visit) (previewPart, error) {
	lot := v.parameter("lot")
	preview, err := call[previewPart](v, http.MethodPost, segments("lots", lot, "config", "preview"), v.query("base"), v.r.Body)
	base := v.parameter("base")
	preview.Lot, preview.Overtaken = lot, !preview.OK && preview.Was != 0 && base != "0" && base != strconv.FormatInt(preview.Was, 10)
	return preview, err
}

const firstFile = `lot = %q
name = %[1]q
version = 1
currency = %q
time_zone = %q
language = %q

[[tariff]]
name = "standard"
free = "15m"
steps = [{ every = "1h", price = "5" }]
`

type newLotPage struct {
	Taken  bool
	Editor *editor
}

// newLotView asks for an id, and then offers a first file with the currency and zone of the visitor's other lots.
func newLotView(v *visit) (page newLotPage, _ error) {
	id := v.parameter("lot")
	if _, page.Taken = v.lots[id]; !page.Taken && config.CheckID(id) == nil {
		like := append(v.lots.sorted(), lot{Currency: "CNY", TimeZone: "Asia/Shanghai"})[0]
		page.Editor = &editor{Lot: id, Text: fmt.Sprintf(firstFile, id, like.Currency, like.TimeZone, v.language)}
	}
	return page, nil
}
