package rig

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/boomgate/boomgate/internal/parking/plate"
	"github.com/boomgate/boomgate/internal/parking/stay"
	"github.com/boomgate/boomgate/sync/wire"
)

// The timeout allows for a large import on a slow machine.
var httpClient = &http.Client{Timeout: 2 * time.Minute, Transport: &http.Transport{MaxIdleConnsPerHost: 256}}

// Client calls a gate's or a cloud's API.
type Client struct {
	URL   string
	Token string
}

// StatusError is an answer other than 2xx.
type StatusError struct {
	Status int
	Body   string
}

func (e *StatusError) Error() string { return fmt.Sprintf("status %d: %s", e.Status, e.Body) }

// Nothing is the answer of a route whose body does not matter.
type Nothing struct{}

// Call sends a request to a path under /api/v1 and decodes its answer.
func Call[Answer any](ctx context.Context, c Client, method, path string, body []byte) (answer Answer, err error) {
	request, err := http.NewRequestWithContext(ctx, method, c.URL+"/api/v1"+path, bytes.NewReader(body))
	if err != nil {
		return answer, err
	}
	if c.Token != "" {
		request.Header.Set("Authorization", "Bearer "+c.Token)
	}
	return Send[Answer](request)
}

func Get[Answer any](ctx context.Context, c Client, path string) (Answer, error) {
	return Call[Answer](ctx, c, http.MethodGet, path, nil)
}

// Send sends any request and decodes its answer.
func Send[Answer any](request *http.Request) (answer Answer, err error) {
	body, err := fetch(request)
	if err == nil && len(body) > 0 {
		err = json.Unmarshal(body, &answer)
	}
	return answer, err
}

func fetch(request *http.Request) ([]byte, error) {
	response, err := httpClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode/100 != 2 {
		err = &StatusError{Status: response.StatusCode, Body: string(bytes.TrimSpace(body))}
	}
	return body, err
}

// Gate calls a gate's API.
type Gate struct{ Client }

func (g Gate) Status(ctx context.Context) (wire.GateStatus, error) {
	return Get[wire.GateStatus](ctx, g.Client, "/status")
}

// Stays returns the stays of just this plate, or every stay if it is empty.
func (g Gate) Stays(ctx context.Context, plate string) ([]stay.Summary, error) {
	return staysOf(ctx, g.Client, "/stays", plate)
}

// staysOf leaves out the similar plates that a search finds while the plate itself has no stay.
func staysOf(ctx context.Context, c Client, route, text string) ([]stay.Summary, error) {
	list, err := Get[stay.List](ctx, c, route+"?plate="+url.QueryEscape(text))
	if err != nil {
		return nil, err
	}
	wanted, err := plate.ParseSearch(text)
	return slices.DeleteFunc(list.Stays, func(s stay.Summary) bool { return wanted != "" && s.Plate != wanted }), err
}

// Synced fails unless the gate is online and the cloud has all its facts.
func (g Gate) Synced(ctx context.Context) error {
	status, err := g.Status(ctx)
	if err == nil && (!status.Online || status.Unsent > 0) {
		err = fmt.Errorf("gate %s is not in sync: %+v", status.Gate, status)
	}
	return err
}
