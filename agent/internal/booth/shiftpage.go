package booth

import (
	"bytes"
	"cmp"
	"net/http"
	"strconv"
	"time"

	"golang.org/x/text/width"

	"github.com/boomgate/boomgate/agent/internal/shift"
	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/internal/parking/duty"
	"github.com/boomgate/boomgate/internal/parking/money"
	"github.com/boomgate/boomgate/internal/web"
)

const (
	errTyped  shift.Refusal = "typed"
	errDiffer shift.Refusal = "differ"

	maxShiftForm = 4 << 10
)

var shiftPages = parsePages("page/shift.html", "page/shiftreport.html")

// shiftFrame writes times in full, since a report is read on other days.
type shiftFrame struct {
	frame
	Problem string
}

func (f shiftFrame) Stamp(t time.Time) string {
	return t.In(f.Now.Location()).Format("2006-01-02 15:04")
}

func (f shiftFrame) Span(d time.Duration) string {
	count := func(n time.Duration) string { return strconv.Itoa(int(n)) }
	if d < time.Hour {
		return f.say("shift_minutes", "Minutes", count(d/time.Minute), "Seconds", count(d%time.Minute/time.Second))
	}
	return f.say("shift_hours", "Hours", count(d/time.Hour), "Minutes", count(d%time.Hour/time.Minute))
}

type shiftView struct {
	shiftFrame
	shiftList
	Currency money.Currency
	// MayAct says that the reader may open a shift, or close the one that is open.
	MayAct bool
}

type reportView struct {
	shiftFrame
	duty.Report
}

// showShift gives the page, with the refusal of what was just asked for, if any.
func (b *Booth) showShift(w http.ResponseWriter, r *http.Request, refused error) {
	list, err := b.listShifts(r)
	view, status := shiftView{shiftFrame: shiftFrame{frame: b.frame(r)}, shiftList: list, Currency: b.Policy().Money()}, http.StatusOK
	if view.MayAct = b.Shifts.MayOpen(r.Context()); list.Open != nil {
		view.MayAct = b.Shifts.Answers(r.Context(), *list.Open)
	}
	if err != nil {
		view.MayAct = false
	}
	if err = cmp.Or(refused, err); err != nil {
		status, view.Problem = view.shiftRefusal(err)
	}
	renderShift(w, status, view.Language, "shift", view)
}

func (b *Booth) showReport(w http.ResponseWriter, r *http.Request) {
	report, err := b.shiftReport(r)
	if err != nil {
		b.showShift(w, r, err)
		return
	}
	view := reportView{shiftFrame{frame: b.frame(r)}, report}
	renderShift(w, http.StatusOK, view.Language, "report", view)
}

func renderShift[View any](w http.ResponseWriter, status int, l config.Language, name string, view View) {
	var page bytes.Buffer
	if err := shiftPages[l].ExecuteTemplate(&page, name, view); err != nil {
		web.Problem(w, http.StatusInternalServerError, err.Error())
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	_, _ = page.WriteTo(w) // It fails only if the client has gone.
}

func (b *Booth) submitShift(w http.ResponseWriter, r *http.Request) {
	r.Body = http.MaxBytesReader(w, r.Body, maxShiftForm)
	next, err := b.takeShiftForm(r)
	if err != nil {
		b.showShift(w, r, err)
		return
	}
	http.Redirect(w, r, next, http.StatusSeeOther)
}

// takeShiftForm closes the shift that the form names, or else opens one. It returns the page to go on to.
func (b *Booth) takeShiftForm(r *http.Request) (next string, err error) {
	amount, err := b.typedAmount(r.PostFormValue("amount"))
	if err != nil {
		return "", err
	}
	if r.PostFormValue("shift") == "" {
		_, err = b.Shifts.Open(r.Context(), amount)
		return "/shift", err
	}
	// A count cannot be mended, so a slip of the finger is caught first.
	if again, err := b.typedAmount(r.PostFormValue("again")); err != nil || again != amount {
		return "", cmp.Or(err, error(errDiffer))
	}
	id, err := shiftID(r.PostFormValue("shift"))
	if err == nil {
		_, err = b.Shifts.Close(r.Context(), id, amount)
	}
	return "/shift/" + id.String(), err
}

// typedAmount also reads the full-width digits that a Chinese keyboard gives.
func (b *Booth) typedAmount(typed string) (money.Amount, error) {
	currency := b.Policy().Money()
	if currency == "" {
		return 0, shift.ErrNoLotFile
	}
	minor, err := config.Price(width.Fold.String(typed)).Minor(string(currency))
	if err != nil {
		return 0, errTyped
	}
	return money.Amount(minor), nil
}
