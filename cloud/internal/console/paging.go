package console

import "strconv"

// pageSize is how many rows a list shows.
const pageSize = 50

// pager is the dot of the template "pager". A link is empty where there is no such page.
type pager struct{ First, Previous, Next string }

// pager links the pages of a list that goes on from the key in a parameter. next is that key, or empty on the last page.
func (v *visit) pager(parameter, next string) (p pager) {
	if v.parameter(parameter) != "" {
		p.First = v.here(parameter, "")
	}
	if next != "" {
		p.Next = v.here(parameter, next)
	}
	return p
}

// paginate cuts the page that ?page= names out of a whole list. Past the end it gives the last, since a live list may shrink.
func paginate[Row any](v *visit, rows []Row) (_ []Row, p pager) {
	last := max(1, (len(rows)+pageSize-1)/pageSize)
	number, _ := strconv.Atoi(v.parameter("page")) // Anything else is the first.
	number = min(max(number, 1), last)
	if number > 1 {
		p.Previous = v.here("page", strconv.Itoa(number-1))
	}
	if number < last {
		p.Next = v.here("page", strconv.Itoa(number+1))
	}
	return rows[(number-1)*pageSize : min(number*pageSize, len(rows))], p
}
