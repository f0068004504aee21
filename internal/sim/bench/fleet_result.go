package bench

import (
	"fmt"
	"strings"
)

// FleetResult times each fact from when it was due to be written until its gate has the cloud's confirmation.
type FleetResult struct {
	Gates    int    `json:"gates"`
	Ledger   string `json:"ledger"`
	Broker   string `json:"broker"`
	Replicas int    `json:"replicas"`
	Seconds  int    `json:"seconds"`

	Facts int     `json:"facts"`
	PerS  float64 `json:"facts_per_s"`
	P50   float64 `json:"p50_ms"`
	P99   float64 `json:"p99_ms"`
	Max   float64 `json:"max_ms"`
	// Written counts the facts of the whole run, through its breaks, and Lost those of them that the cloud's API does not show.
	Written int `json:"written"`
	Lost    int `json:"lost"`
	// Unconfirmed are those that still waited at their gates. It tells a cloud that is behind from one that dropped something.
	Unconfirmed int `json:"unconfirmed"`
	// The baselines, under the same load: a bare one-Put bbolt commit, and how late the benchmark was in writing a fact.
	CommitP50 float64 `json:"commit_p50_ms"`
	CommitP99 float64 `json:"commit_p99_ms"`
	LateP99   float64 `json:"late_p99_ms"`

	// MemoryMB is the most anonymous memory that one cloud had.
	MemoryMB float64 `json:"cloud_memory_mb"`
	// GateCPU is what a gate with no cars costs each second, and FactCPU what a fact adds to that.
	GateCPU      CPU `json:"gate_cpu_ms"`
	FactCPU      CPU `json:"fact_cpu_ms"`
	BytesPerFact int `json:"ledger_bytes_per_fact"`
	// These are one scrape of /metrics.
	MetricsMS float64 `json:"metrics_ms"`
	MetricsKB int     `json:"metrics_kb"`

	Reconnect Recovery  `json:"reconnect"`
	Killed    *Recovery `json:"killed,omitempty"`
	Paused    *Recovery `json:"paused,omitempty"`
}

func (r FleetResult) String() string {
	lines := []string{fmt.Sprintf(`%d gates for %d s, with %s and %s; replicas: %d
  %.0f facts a second  p50 %.1f ms  p99 %.1f ms  max %.1f ms
  bare commit p50 %.2f ms  p99 %.1f ms  facts written late by p99 %.1f ms
  processor for an idle gate's second: %v
  processor for a fact: %v
  cloud's memory %.0f MB  ledger %d bytes a fact  /metrics %d kB in %.0f ms
all reconnect: %v`, r.Gates, r.Seconds, r.Ledger, r.Broker, r.Replicas, r.PerS, r.P50, r.P99, r.Max,
		r.CommitP50, r.CommitP99, r.LateP99, r.GateCPU, r.FactCPU, r.MemoryMB, r.BytesPerFact, r.MetricsKB, r.MetricsMS, r.Reconnect)}
	if r.Killed != nil && r.Paused != nil {
		lines = append(lines, "a replica is killed: "+r.Killed.String(), "a replica is paused: "+r.Paused.String())
	}
	return strings.Join(append(lines, fmt.Sprintf("%d of %d lost, and %d still unconfirmed", r.Lost, r.Written, r.Unconfirmed)), "\n")
}

// CPU is each part's processor time, in milliseconds. The cloud's is that of all replicas, with any embedded broker.
type CPU struct {
	Cloud    float64 `json:"cloud"`
	Database float64 `json:"postgres,omitempty"`
	Broker   float64 `json:"mosquitto,omitempty"`
	Gates    float64 `json:"gates"`
}

func (c CPU) String() string {
	text := fmt.Sprintf("cloud %.3f ms  gates %.3f ms", c.Cloud, c.Gates)
	if c.Database != 0 || c.Broker != 0 {
		text += fmt.Sprintf("  PostgreSQL %.3f ms  Mosquitto %.3f ms", c.Database, c.Broker)
	}
	return text
}

// Recovery is how long the slowest gate took after a break.
type Recovery struct {
	// Gates are those that the break left with no cloud.
	Gates int `json:"gates"`
	// Resumed is until a fact written since was confirmed, and CaughtUp until the gate had nothing left unconfirmed.
	Resumed  float64 `json:"resumed_s"`
	CaughtUp float64 `json:"caught_up_s"`
	// Behind counts the gates that never caught up. Their time is how long they were waited for.
	Behind int `json:"behind"`
	// ReturnMS is the slowest fact while a replica came back and took its lots again.
	ReturnMS float64 `json:"return_max_ms,omitempty"`
}

func (r Recovery) String() string {
	text := fmt.Sprintf("%d gates resumed in %.1f s and caught up in %.1f s, and %d never did", r.Gates, r.Resumed, r.CaughtUp, r.Behind)
	if r.ReturnMS > 0 {
		text += fmt.Sprintf("; as it came back, a fact took up to %.0f ms", r.ReturnMS)
	}
	return text
}
