package console

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
)

const apiRoot = "/api/v1"

// refusal is the API's answer to a request that it did not carry out.
type refusal struct {
	Status int    `json:"status"`
	Detail string `json:"detail"`
	Errors []struct {
		Location string `json:"location"`
		Message  string `json:"message"`
	} `json:"errors"`
}

func (r refusal) Error() string {
	causes := []string{r.Detail}
	for _, e := range r.Errors {
		causes = append(causes, e.Location+": "+e.Message)
	}
	return strings.Join(causes, "; ")
}

// get reads a route of the API as the visitor. The path is without /api/v1, and query may be nil.
func get[Answer any](v *visit, path string, query url.Values) (Answer, error) {
	return call[Answer](v, http.MethodGet, path, query, http.NoBody)
}

// call is get for any method. The body has the type that the visitor's own request names.
func call[Answer any](v *visit, method, path string, query url.Values, body io.Reader) (answer Answer, err error) {
	data, err := v.ask(method, path, query, body)
	if err == nil {
		err = json.Unmarshal(data, &answer)
	}
	return answer, err
}

// ask returns the API's answer as it came.
func (v *visit) ask(method, path string, query url.Values, body io.Reader) ([]byte, error) {
	r, err := http.NewRequestWithContext(v.r.Context(), method, apiRoot+path+"?"+query.Encode(), body)
	if err != nil {
		return nil, fmt.Errorf("ask the API: %w", err)
	}
	r.Header, r.Host, r.RemoteAddr, r.TLS = v.r.Header.Clone(), v.r.Host, v.r.RemoteAddr, v.r.TLS
	r.Header.Set("Accept", "application/json")
	answer := recorder{header: http.Header{}, status: http.StatusOK}
	v.console.API.ServeHTTP(&answer, r)
	if answer.status < http.StatusMultipleChoices {
		return answer.Bytes(), nil
	}
	refused := refusal{Status: answer.status}
	_ = json.Unmarshal(answer.Bytes(), &refused) // The status is enough to go on.
	return nil, refused
}

type recorder struct {
	bytes.Buffer
	header http.Header
	status int
}

func (r *recorder) Header() http.Header    { return r.header }
func (r *recorder) WriteHeader(status int) { r.status = status }

// segments makes a path in which each name is one segment, whatever it holds.
func segments(names ...string) (path string) {
	for _, name := range names {
		path += "/" + url.PathEscape(name)
	}
	return path
}

// inLot is the path of something in the page's lot. The API and the console both lay their paths out so.
func (v *visit) inLot(names ...string) string { return segments("lots", v.lot.ID) + segments(names...) }

// query picks those of the page's parameters that are filled in, to pass on to the API.
func (v *visit) query(names ...string) url.Values {
	picked := url.Values{}
	for _, name := range names {
		if value := v.parameter(name); value != "" {
			picked.Set(name, value)
		}
	}
	return picked
}

func (v *visit) parameter(name string) string { return strings.TrimSpace(v.r.URL.Query().Get(name)) }
