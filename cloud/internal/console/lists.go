package console

import (
	"net/http"
	"net/url"
	"strconv"
)

// pageQuery is visit.query for one page of a list.
func (v *visit) pageQuery(names ...string) url.Values {
	query := v.query(names...)
	query.Set("limit", strconv.Itoa(pageSize))
	return query
}

// search is get for a list with a search form. A search that cannot be used is no error, so that its form stays.
func search[Answer any](v *visit, path string, query url.Values) (answer Answer, fault string, err error) {
	if answer, err = get[Answer](v, path, query); statusOf(err) == http.StatusUnprocessableEntity {
		return answer, err.Error(), nil
	}
	return answer, "", err
}

// pagerAfter links the pages of a list that goes on from its last row's key.
func pagerAfter[Row any](v *visit, parameter string, rows []Row, more bool, key func(Row) string) pager {
	if !more {
		return v.pager(parameter, "")
	}
	return v.pager(parameter, key(rows[len(rows)-1]))
}

// choice is the dot of the template "choice": a parameter, and its values, which Prefix turns into messages.
type choice struct {
	Name   string
	Label  message
	Prefix string
	Values []string
}

func newChoice(name string, label message, prefix string, values ...string) choice {
	return choice{name, label, prefix, values}
}
