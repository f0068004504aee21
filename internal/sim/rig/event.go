package rig

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"path"
	"strings"
	"time"

	"github.com/boomgate/boomgate/internal/parking/money"
)

// Event is a zone, on sale for one slot.
type Event struct {
	Lot, Name, Zone string
	// Plan has a line for each row, from A: a kind's first letter for each bay, and a space for a gap.
	Plan       []string
	Start, End time.Time
	// Price is that of a bay of any kind.
	Price money.Amount
}

// Sale is an event's slot in the cloud.
type Sale struct {
	cloud   Cloud
	lot, id string
}

var bayKinds = map[rune]string{'s': "standard", 'a': "accessible", 'c': "charging", 'l': "large"}

// PutOnSale draws the lot's zone "event", and schedules it.
func (c Cloud) PutOnSale(ctx context.Context, e Event) (Sale, error) {
	type cell struct {
		Kind string `json:"kind,omitempty"`
	}
	var rows []map[string]any
	prices := map[string]money.Amount{}
	for i, line := range e.Plan {
		var cells []cell
		for _, letter := range line {
			if cells = append(cells, cell{bayKinds[letter]}); letter != ' ' {
				prices[bayKinds[letter]] = e.Price
			}
		}
		rows = append(rows, map[string]any{"label": string(rune('A' + i)), "cells": cells})
	}
	// Nothing in either can fail to be encoded.
	zone, _ := json.Marshal(map[string]any{"name": e.Zone, "layout": map[string]any{"rows": rows}})
	terms, _ := json.Marshal(map[string]any{"zone": "event", "name": e.Name, "start": e.Start.Format(time.RFC3339), "end": e.End.Format(time.RFC3339), "prices": prices})
	if _, err := Call[Nothing](ctx, c.Client, http.MethodPut, "/lots/"+e.Lot+"/zones/event", zone); err != nil {
		return Sale{}, err
	}
	slot, err := Call[struct{ ID string }](ctx, c.Client, http.MethodPost, "/lots/"+e.Lot+"/slots", terms)
	return Sale{c, e.Lot, slot.ID}, err
}

// MapPage returns the address at which drivers pick their bays.
func (s Sale) MapPage() string { return s.cloud.URL + s.Path() }

func (s Sale) Path() string { return "/pay/" + s.lot + "/bays/" + s.id }

// Sold counts the bays that are booked.
func (s Sale) Sold(ctx context.Context) (int, error) {
	slot, err := Get[struct{ Sold int }](ctx, s.cloud.Client, "/lots/"+s.lot+"/slots/"+s.id)
	return slot.Sold, err
}

// Buy does what a driver does to hold a bay and pay for it, at a cloud with the test checkout. It returns the booking's id.
func (s Sale) Buy(ctx context.Context, bay, plate string) (string, error) {
	_, booking, err := browse(ctx, http.MethodPost, s.MapPage()+"/hold", url.Values{"bay": {bay}, "plate": {plate}}.Encode())
	if err != nil {
		return "", err
	}
	if !strings.Contains(booking, "/booking/") {
		return "", fmt.Errorf("bay %s could not be held", bay)
	}
	return path.Base(booking), s.cloud.checkOut(ctx, booking, "")
}
