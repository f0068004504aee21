package api

import (
	"context"
	"errors"
	"log/slog"
	"strings"
	"testing"

	"github.com/danielgtaylor/huma/v2"
)

func TestAnAskerWhoLeavesIsNoError(t *testing.T) {
	var log strings.Builder
	a := &API{Log: slog.New(slog.NewTextHandler(&log, nil))}
	left, leave := context.WithCancel(t.Context())
	leave()
	_ = a.problem(left, huma.Operation{}, errors.New("interrupted"))
	_ = a.problem(t.Context(), huma.Operation{}, errors.New("the disk is full"))
	if strings.Contains(log.String(), "interrupted") || !strings.Contains(log.String(), "level=ERROR") {
		t.Errorf("only the full disk should be logged:\n%s", &log)
	}
}
