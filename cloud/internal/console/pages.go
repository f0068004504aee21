package console

import (
	"net/http"
	"strings"

	"github.com/boomgate/boomgate/cloud/internal/access"
)

// pages lists every page. One whose path names a {lot} is only for those who have that lot.
func pages() []page {
	return []page{
		show("/sign-in", "sign_in", anybody, signInView),
		show("/account", "account", access.Viewer, nothing),
		show("/{$}", "fleet", access.Viewer, fleetView),
		show("/alerts", "alerts", access.Viewer, alertsView),
		show("/people", "people", access.Admin, peopleView),
		show("/audit", "audit", access.Manager, auditView),
		show("/new-lot", "new_lot", access.Manager, newLotView).forEveryLot().under("fleet"),
		reply("/config-preview", "preview", access.Manager, previewView),
		show("/lots/{lot}", "lanes", access.Viewer, lanesView),
		show("/lots/{lot}/config", "config", access.Viewer, configView),
		show("/lots/{lot}/config/{version}", "version", access.Manager, versionView).under("config"),
		show("/lots/{lot}/gates", "gates", access.Viewer, gatesView),
		show("/lots/{lot}/privacy", "privacy", access.Manager, privacyView),
		show("/lots/{lot}/stays", "stays", access.Viewer, staysView),
		show("/lots/{lot}/stays/{stay}", "stay", access.Viewer, stayView).under("stays"),
		show("/lots/{lot}/payments", "payments", access.Viewer, paymentsView),
		show("/lots/{lot}/exceptions", "exceptions", access.Viewer, exceptionsView).under("payments"),
		show("/lots/{lot}/refunds", "refunds", access.Viewer, refundsView).under("payments"),
		show("/lots/{lot}/debts", "debts", access.Viewer, debtsView).under("payments"),
		show("/exceptions", "all_exceptions", access.Viewer, exceptionsView),
		show("/refunds", "all_refunds", access.Viewer, refundsView).under("all_exceptions"),
		show("/lots/{lot}/passes", "passes", access.Viewer, rightsView("passes")),
		show("/lots/{lot}/blocklist", "blocklist", access.Viewer, rightsView("blocklist")).under("passes"),
		reply("/lots/{lot}/import-check/{list}", "import_check", access.Manager, importCheckView),
		show("/lots/{lot}/bays", "bays", access.Viewer, baysView).ofBays(),
		show("/lots/{lot}/new-zone", "new_zone", access.Manager, newZoneView).ofBays(),
		show("/lots/{lot}/zones/{zone}", "zone", access.Viewer, zoneView).ofBays(),
		show("/lots/{lot}/slots/{slot}", "slot", access.Viewer, slotView).ofBays(),
		show("/lots/{lot}/bookings", "bookings", access.Viewer, bookingsView).ofBays(),
		show("/lots/{lot}/bookings/{booking}", "booking", access.Viewer, bookingView).ofBays(),
		show("/lots/{lot}/reports", "reports", access.Viewer, reportsView),
		show("/notify", "notify", access.Viewer, notifyView).forEveryLot(),
	}
}

// The menus name pages. Each shows those that the visitor may open.
var (
	mainMenu = []string{"fleet", "alerts", "all_exceptions", "notify", "people", "audit"}
	lotMenu  = []string{"lanes", "stays", "payments", "passes", "bays", "reports", "config", "gates", "privacy"}
)

// anybody is the role of a page that needs no sign-in.
const anybody access.Role = ""

type page struct {
	method, path, name string
	role               access.Role
	// everyLot says that the page is about the cloud itself, and so needs every lot in scope.
	everyLot bool
	// gateless says that the page shows nothing of the gates, so a busy lane need not have it rendered again.
	gateless bool
	// section is the menu's entry that the page lies under.
	section string
	// view gives the dot of the page's templates.
	view func(*visit) (any, error)
}

// show makes a page for those who have a role. The path is a pattern of [http.ServeMux], without /console.
func show[View any](path, name string, role access.Role, view func(*visit) (View, error)) page {
	return page{method: http.MethodGet, path: path, name: name, role: role, section: name, view: func(v *visit) (any, error) { return view(v) }}
}

// reply makes a part of a page, with no frame or title, for a form with data-into to post to.
func reply[View any](path, name string, role access.Role, view func(*visit) (View, error)) page {
	p := show(path, name, role, view)
	p.method = http.MethodPost
	return p
}

func (p page) under(section string) page {
	p.section = section
	return p
}

// ofBays marks a page about reserved bays.
func (p page) ofBays() page {
	p.section, p.gateless = "bays", true
	return p
}

func (p page) forEveryLot() page {
	p.everyLot = true
	return p
}

func (p page) isPart() bool { return p.method == http.MethodPost }

func (p page) admits(a access.Actor) bool {
	return a.Role.Includes(p.role) && (a.AllLots || !p.everyLot)
}

// nothing is the view of a page that needs no data.
func nothing(*visit) (struct{}, error) { return struct{}{}, nil }

func noSuchPage() page {
	return show("/", "failure", access.Viewer, func(*visit) (struct{}, error) { return struct{}{}, refusal{Status: http.StatusNotFound} })
}

// link is an entry of a menu.
type link struct {
	Path, Title string
	Current     bool
}

func (v *visit) menu(names []string) (links []link) {
	all := pages()
	for _, name := range names {
		for _, p := range all {
			if p.name == name && p.admits(v.actor) {
				path := strings.NewReplacer("{$}", "", "{lot}", v.lot.ID).Replace(p.path)
				links = append(links, link{root + path, v.say("title_" + message(name)), name == v.page.section})
			}
		}
	}
	return links
}
