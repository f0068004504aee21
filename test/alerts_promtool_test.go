//go:build services

package test

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/boomgate/boomgate/internal/sim/services"
)

func TestPrometheusAcceptsTheRulesAndTheDashboardsQueries(t *testing.T) {
	t.Parallel()
	promtool, err := services.Find("promtool", "/usr/bin")
	must(t, err)
	_, queries := alertQueries(t)
	// promtool parses only rules, so each query becomes one.
	rules, dashboard := "groups:\n- name: dashboard\n  rules:\n", filepath.Join(t.TempDir(), "dashboard.yml")
	for i, query := range queries {
		rules += fmt.Sprintf("  - {record: query_%d, expr: %q}\n", i, query)
	}
	writeFile(t, dashboard, rules)
	for _, args := range [][]string{{"check", "rules", "--lint-fatal", "rules.yml", dashboard}, {"test", "rules", "rules_test.yml"}} {
		command := exec.CommandContext(t.Context(), promtool, args...)
		command.Dir = filepath.Join(moduleRoot, "monitoring")
		if output, err := command.CombinedOutput(); err != nil {
			t.Errorf("promtool %v: %v\n%s", args, err, output)
		}
	}
}
