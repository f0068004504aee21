package console

import "github.com/boomgate/boomgate/cloud/internal/privacy"

type privacyPage struct {
	Erasures []privacy.Erasure
	More     bool
	Pager    pager `json:"-"`
}

func privacyView(v *visit) (privacyPage, error) {
	page, err := get[privacyPage](v, v.inLot("erasures"), v.query("before"))
	next := ""
	if page.More {
		next = page.Erasures[len(page.Erasures)-1].ID.String()
	}
	page.Pager = v.pager("before", next)
	return page, err
}
