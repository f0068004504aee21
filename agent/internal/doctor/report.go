package doctor

import (
	"fmt"
	"strings"
)

type Outcome string

const (
	OK Outcome = "ok"
	// Warning is something that works today and should still be mended.
	Warning Outcome = "warning"
	Failed  Outcome = "failed"
)

// Finding is the result of one check.
type Finding struct {
	// Check is the kind of thing that was checked, and Subject which one, where there can be several.
	Check   string  `json:"check"`
	Subject string  `json:"subject,omitempty"`
	Outcome Outcome `json:"outcome"`
	Detail  string  `json:"detail"`
	Mend    string  `json:"mend,omitempty"`
}

// topic makes the findings about one thing.
type topic struct{ check, subject string }

func (t topic) ok(format string, args ...any) Finding {
	return Finding{t.check, t.subject, OK, fmt.Sprintf(format, args...), ""}
}

func (t topic) warn(detail, mend string) Finding {
	return Finding{t.check, t.subject, Warning, detail, mend}
}

func (t topic) fail(detail, mend string) Finding {
	return Finding{t.check, t.subject, Failed, detail, mend}
}

type Report struct {
	Gate     string    `json:"gate"`
	Failed   int       `json:"failed"`
	Warnings int       `json:"warnings"`
	Findings []Finding `json:"findings"`
}

func (r *Report) add(findings ...Finding) {
	for _, f := range findings {
		r.Findings = append(r.Findings, f)
		switch f.Outcome {
		case Failed:
			r.Failed++
		case Warning:
			r.Warnings++
		case OK:
		}
	}
}

// Err is nil unless a check failed.
func (r *Report) Err() error {
	if r.Failed == 0 {
		return nil
	}
	return fmt.Errorf("%d of %d checks failed", r.Failed, len(r.Findings))
}

func (r *Report) String() string {
	const indent = "\n         "
	var lines []string
	for _, f := range r.Findings {
		about := strings.TrimSpace(f.Check + " " + f.Subject)
		line := fmt.Sprintf("%-8s %s: %s", f.Outcome, about, strings.ReplaceAll(f.Detail, "\n", indent))
		if f.Mend != "" {
			line += indent + "mend: " + f.Mend
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n")
}
