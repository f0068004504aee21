package bays

import (
	"strings"
	"time"
)

// Status is how a cell of a map stands.
type Status byte

const (
	Gap Status = '.'
	// Unoffered is a bay that the slot does not sell.
	Unoffered Status = 'x'
	BayFree   Status = 'f'
	BayHeld   Status = 'h'
	BaySold   Status = 's'
)

// Map is a slot's bays at one moment. It is shared: do not change it.
type Map struct {
	Slot     Slot      `json:"-"`
	Limits   Limits    `json:"-"`
	State    SlotState `json:"state" enum:"on_sale,closed,ended,cancelled"`
	Revision int64     `json:"revision" doc:"That of the slot whose layout this follows"`
	Rows     []string  `json:"rows" doc:"A letter for each cell of the layout: f free, h held, s sold, x not for sale, and . for a gap"`
	Free     int       `json:"free"`
	Held     int       `json:"held"`
	Sold     int       `json:"sold"`
}

// MapOf draws a slot, given the names of its bays that are sold and held.
func MapOf(slot Slot, limits Limits, sold, held []string, now time.Time) *Map {
	rows := make([]string, len(slot.Layout.Rows))
	for r, row := range slot.Layout.Rows {
		letters := make([]byte, len(row.Cells))
		for c, cell := range row.Cells {
			bay := Bay{Cell: cell}
			if len(slot.Withdrawn) > 0 {
				bay.Name = NameOf(row.Label, cell.Number)
			}
			switch {
			case cell.Kind == "":
				letters[c] = byte(Gap)
			case slot.Sells(bay):
				letters[c] = byte(BayFree)
			default:
				letters[c] = byte(Unoffered)
			}
		}
		rows[r] = string(letters)
	}
	m := &Map{Slot: slot, Limits: limits, State: slot.State(limits, now), Revision: slot.Revision, Rows: rows}
	return m.With(held, BayHeld).With(sold, BaySold)
}

// At is the status of a bay of the slot's layout.
func (m *Map) At(bay Bay) Status { return Status(m.Rows[bay.Row][bay.Column]) }

// CheckUnsold refuses a booking of which the map shows a bay sold. It names those that are held too.
func (m *Map) CheckUnsold(b Booking) error {
	var taken []string
	sold := false
	for _, booked := range b.Bays {
		if bay, drawn := m.Slot.Layout.Bay(booked.Bay); drawn && m.At(bay) != BayFree {
			taken, sold = append(taken, bay.Name), sold || m.At(bay) == BaySold
		}
	}
	if sold {
		return RefuseTaken(taken)
	}
	return nil
}

// ShowsFree reports whether all of a booking's bays are free.
func (m *Map) ShowsFree(b Booking) bool {
	for _, booked := range b.Bays {
		if bay, drawn := m.Slot.Layout.Bay(booked.Bay); !drawn || m.At(bay) != BayFree {
			return false
		}
	}
	return true
}

// With returns a copy in which some bays have another status.
func (m *Map) With(names []string, status Status) *Map {
	next, edited := *m, map[int][]byte{}
	for _, name := range names {
		if bay, drawn := m.Slot.Layout.Bay(name); drawn {
			if edited[bay.Row] == nil {
				edited[bay.Row] = []byte(m.Rows[bay.Row])
			}
			edited[bay.Row][bay.Column] = byte(status)
		}
	}
	next.Rows, next.Free, next.Held, next.Sold = make([]string, len(m.Rows)), 0, 0, 0
	for r, row := range m.Rows {
		if edited[r] != nil {
			row = string(edited[r])
		}
		next.Rows[r] = row
		next.Free += strings.Count(row, string(BayFree))
		next.Held += strings.Count(row, string(BayHeld))
		next.Sold += strings.Count(row, string(BaySold))
	}
	return &next
}
