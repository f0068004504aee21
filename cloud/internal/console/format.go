package console

import (
	"fmt"
	"html/template"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/cloud/internal/access"
	"github.com/boomgate/boomgate/cloud/internal/bays"
	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/internal/parking/money"
	"github.com/boomgate/boomgate/internal/words"
)

// functions are what templates may call.
func (v *visit) functions() template.FuncMap {
	return template.FuncMap{
		// Say KEY NAME TEXT... fills in a message. Term "prefix_" .Code words a code from data.
		"Say": v.say, "Term": func(prefix string, code any) string { return v.term(prefix, fmt.Sprint(code)) },
		"Language":      func() config.Language { return v.language },
		"OtherLanguage": func() config.Language { return words.Other(v.language) },
		"Leads":         func() map[int]message { return leads },

		"Actor": func() access.Actor { return v.actor },
		// May "manager" says whether to show a control. A page shows only lots in the visitor's scope.
		"May":     func(role access.Role) bool { return v.actor.Role.Includes(role) },
		"Lot":     func() lot { return v.lot },
		"Lots":    func() []lot { return v.lots.sorted() },
		"LotName": func(id string) string { return v.lots.name(id) },

		// API "lots" Lot.ID "gates" .ID is a path of the API, and Page one of the console. Here "lang" "zh" is this page with a parameter changed.
		"API":       func(names ...string) string { return apiRoot + segments(names...) },
		"Page":      func(names ...string) string { return root + segments(names...) },
		"Here":      v.here,
		"Parameter": v.parameter,
		"Choice":    newChoice,
		"BayKinds":  func() []bays.Kind { return bays.Kinds },
		"Given":     func(id uuid.UUID) bool { return id != uuid.Nil },

		// Money and Time go by the page's lot.
		"Money":    func(amount money.Amount) string { return v.lot.Currency.Format(amount) },
		"Decimals": func() int { return len(strings.TrimPrefix(v.lot.Currency.Number(0)[1:], ".")) },
		"Time":     v.time,
		"TimeIn":   func(lot string, t time.Time) string { return v.lots[lot].time(t) },
		"During":   v.during,
		"Span":     v.span,
		"Ago":      v.ago,
	}
}

func (v *visit) say(m message, values ...string) string {
	return catalogue.Say(v.language, m, values...)
}

// term gives a code as it is if the catalogue lacks it, since a gate may be newer than its cloud.
func (v *visit) term(prefix, code string) string {
	if text, ok := catalogue.Find(v.language, message(prefix+code)); ok {
		return text
	}
	return code
}

// here is the page's address with one parameter set or, if the value is empty, left out.
func (v *visit) here(name, value string) string {
	query := v.r.URL.Query()
	query.Del("lang")
	if query.Del(name); value != "" {
		query.Set(name, value)
	}
	return (&url.URL{Path: v.r.URL.Path, RawQuery: query.Encode()}).String()
}

func (v *visit) time(t time.Time) string { return v.lot.time(t) }

// time reads the same in every language. Without a lot it is in UTC, and says so.
func (l lot) time(t time.Time) string {
	switch {
	case t.IsZero():
		return ""
	case l.ID == "":
		return t.UTC().Format(time.DateTime) + " UTC"
	}
	return t.In(l.zone()).Format(time.DateTime)
}

// span words a length of time in its largest unit and the next.
func (v *visit) span(d time.Duration) string {
	var parts []string
	for _, unit := range []struct {
		name message
		size time.Duration
	}{{"span_days", 24 * time.Hour}, {"span_hours", time.Hour}, {"span_minutes", time.Minute}} {
		begun := len(parts) > 0
		if d >= unit.size {
			parts, d = append(parts, v.say(unit.name, "Number", strconv.FormatInt(int64(d/unit.size), 10))), d%unit.size
		}
		if begun {
			break
		}
	}
	if len(parts) == 0 {
		return v.say("span_seconds", "Number", strconv.Itoa(int(d.Seconds())))
	}
	return strings.Join(parts, " ")
}

// ago counts no seconds, so that a live page does not change with each one.
func (v *visit) ago(t time.Time) string {
	if d := v.now.Sub(t); d >= time.Minute {
		return v.say("ago", "Span", v.span(d))
	}
	return v.say("just_now")
}
