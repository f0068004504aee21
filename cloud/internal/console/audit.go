package console

import (
	"strconv"

	"github.com/boomgate/boomgate/cloud/internal/ledger"
)

type auditPage struct {
	Entries []ledger.AuditEntry
	More    bool
	Pager   pager `json:"-"`
}

func auditView(v *visit) (auditPage, error) {
	query := v.query("lot", "before")
	query.Set("limit", strconv.Itoa(pageSize))
	page, err := get[auditPage](v, "/audit", query)
	next := ""
	if page.More {
		next = page.Entries[len(page.Entries)-1].Key
	}
	page.Pager = v.pager("before", next)
	return page, err
}
