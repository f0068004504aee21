package cloudcli

import (
	"cmp"
	"net/url"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/boomgate/boomgate/internal/cli"
)

type auditEntry struct {
	Key     string    `json:"key"`
	At      time.Time `json:"at"`
	Actor   string    `json:"actor"`
	Address string    `json:"address,omitempty"`
	Action  string    `json:"action"`
	Lot     string    `json:"lot,omitempty"`
	Subject string    `json:"subject,omitempty"`
	Outcome string    `json:"outcome"`
	Status  int       `json:"status,omitempty"`
}

type auditPage struct {
	Entries []auditEntry `json:"entries"`
	More    bool         `json:"more"`
}

func (p auditPage) String() string {
	text := columns("TIME\tWHO\tFROM\tACTION\tLOT\tOUTCOME\tSUBJECT", p.Entries, func(e auditEntry) []string {
		return []string{e.At.Format(time.RFC3339), cmp.Or(e.Actor, "(stranger)"), e.Address, e.Action, e.Lot, e.Outcome, e.Subject}
	})
	if p.More {
		text += "\nFor older entries, add --before " + p.Entries[len(p.Entries)-1].Key
	}
	return text
}

func auditCommand() *cobra.Command {
	command := &cobra.Command{Use: "audit", Short: "Show who did what, from the newest", Args: cobra.NoArgs}
	c, show, flags := newClient(command), cli.JSONFlag(command), command.Flags()
	lot, before := flags.String("lot", "", "only this lot"), flags.String("before", "", "the key of the last entry already seen")
	limit := flags.Int("limit", 100, "how many entries, up to 1000")
	command.RunE = func(command *cobra.Command, _ []string) error {
		query := url.Values{"lot": {*lot}, "before": {*before}, "limit": {strconv.Itoa(*limit)}}
		page, err := call[auditPage](command.Context(), c, "GET /audit?"+query.Encode(), nil)
		if err != nil {
			return err
		}
		return show(page)
	}
	return command
}
