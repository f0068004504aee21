package web

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"time"
)

const (
	maxBody     = 16 << 10
	bodyTimeout = 10 * time.Second
)

// JSON answers with a value.
func JSON[T any](w http.ResponseWriter, value T) {
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(value) // It fails only if the client has gone.
}

// Problem answers with an error, as RFC 9457 describes.
func Problem(w http.ResponseWriter, status int, detail string) {
	w.Header().Set("Content-Type", "application/problem+json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(struct {
		Title  string `json:"title"`
		Status int    `json:"status"`
		Detail string `json:"detail"`
	}{http.StatusText(status), status, detail})
}

// ReadJSON decodes a small request body, or answers with the problem and returns false.
func ReadJSON[T any](w http.ResponseWriter, r *http.Request) (value T, ok bool) {
	_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(bodyTimeout)) // Not every writer has deadlines.
	decoder := json.NewDecoder(http.MaxBytesReader(w, r.Body, maxBody))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(&value)
	if err == nil && decoder.More() {
		err = errors.New("more follows the first value")
	}
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		Problem(w, http.StatusRequestEntityTooLarge, fmt.Sprintf("the body is over the limit of %d KiB", maxBody>>10))
	} else if err != nil {
		Problem(w, http.StatusBadRequest, "the body is not the JSON expected: "+err.Error())
	}
	return value, err == nil
}

// Routes serves a mux, with its own answers to unknown paths and methods given as problems.
func Routes(mux *http.ServeMux) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, pattern := mux.Handler(r); pattern == "" {
			w = unrouted{w}
		}
		mux.ServeHTTP(w, r)
	})
}

type unrouted struct{ http.ResponseWriter }

func (u unrouted) WriteHeader(status int) {
	Problem(u.ResponseWriter, status, "there is no such route")
}

func (unrouted) Write(plainText []byte) (int, error) { return len(plainText), nil }
