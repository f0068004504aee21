package api

import (
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/boomgate/boomgate/cloud/internal/bays"
)

func TestTheDoorListEndsWithTheSoldBaysThatTheLayoutLacks(t *testing.T) {
	zone, err := bays.Zone{Lot: "arena", ID: "east", Layout: bays.Grid(2, 2)}.Checked()
	if err != nil {
		t.Fatal(err)
	}
	var list strings.Builder
	sold := []bays.Booking{{Currency: "EUR", Bays: []bays.Booked{{Bay: "A9"}, {Bay: "B1"}, {Bay: "A2"}}}}
	err = writeDoorList(&list, zone.Layout, sold, time.UTC)
	if got := regexp.MustCompile(`(?m)^[AB]\d`).FindAllString(list.String(), -1); err != nil || !slices.Equal(got, []string{"A2", "B1", "A9"}) {
		t.Errorf("got %v, %v", got, err)
	}
}
