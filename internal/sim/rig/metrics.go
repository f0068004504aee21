package rig

import (
	"context"
	"net/http"
	"strconv"
	"strings"
)

// Metrics is a scrape, in Prometheus's text.
type Metrics string

func (c Client) Metrics(ctx context.Context) (Metrics, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, c.URL+"/metrics", nil)
	if err != nil {
		return "", err
	}
	text, err := fetch(request)
	return Metrics(text), err
}

// Value takes a series without its "boomgate_", and gives -1 if there is none.
func (m Metrics) Value(series string) float64 {
	for line := range strings.Lines(string(m)) {
		if text, found := strings.CutPrefix(line, "boomgate_"+series+" "); found {
			if value, err := strconv.ParseFloat(strings.TrimSpace(text), 64); err == nil {
				return value
			}
		}
	}
	return -1
}
