package test

import (
	"errors"
	"net/url"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/boomgate/boomgate/internal/parking/stay"
	"github.com/boomgate/boomgate/internal/sim/rig"
)

func runMatch(t *testing.T, inside, reads string, flags ...string) outcome {
	t.Helper()
	path := filepath.Join(t.TempDir(), "plates.txt")
	writeFile(t, path, inside)
	var stdout, stderr strings.Builder
	command := exec.CommandContext(t.Context(), filepath.Join(binDir, "boomgate"), append([]string{"match", "--inside", path}, flags...)...)
	command.Stdin, command.Stdout, command.Stderr = strings.NewReader(reads), &stdout, &stderr
	if err := command.Run(); command.ProcessState == nil {
		t.Fatal(err)
	}
	return outcome{stdout.String(), stderr.String(), command.ProcessState.ExitCode()}
}

const (
	platesInside = "abc-123\n川A·7K352\nKW 5501\nKW 5502\n"
	exitReads    = "ABC 123\n渝A7K352\nKW550\nXYZ789\n\nABC199\n"
)

func TestMatchAnswersInTheFilesSpellingHoweverItWasSaved(t *testing.T) {
	t.Parallel()
	const want = `{"read":"ABC 123","match":"abc-123","candidates":["abc-123"]}
{"read":"渝A7K352","match":"川A·7K352","candidates":["川A·7K352"]}
{"read":"KW550","match":"","candidates":["KW 5501","KW 5502"]}
{"read":"XYZ789","match":"","candidates":[]}
{"read":"","match":"","candidates":[]}
{"read":"ABC199","match":"","candidates":["abc-123"]}
`
	for name, save := range map[string]func(string) string{
		"plain":            func(text string) string { return text },
		"with a BOM":       func(text string) string { return "\uFEFF" + text },
		"with CRLF":        strings.NewReplacer("\n", "\r\n").Replace,
		"with CR":          strings.NewReplacer("\n", "\r").Replace,
		"no last line end": func(text string) string { return strings.TrimSuffix(text, "\n") },
		"as UTF-16": func(text string) string {
			saved, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
			must(t, err)
			return saved
		},
	} {
		must(t, same(name, runMatch(t, save(platesInside), save(exitReads), "--json").want(t, 0).stdout, want))
	}
	untidy := "\n \t\n" + strings.ReplaceAll(platesInside, "\n", " \r\r ") + "ABC123\n---\n" + platesInside
	must(t, same("with blank lines and duplicates", runMatch(t, untidy, exitReads, "--json").want(t, 0).stdout, want))
}

func TestMatchExplainsItselfWithoutJSON(t *testing.T) {
	t.Parallel()
	must(t, same("the answers", runMatch(t, platesInside, exitReads).want(t, 0).stdout, `"ABC 123": exactly "abc-123"
"渝A7K352": near "川A·7K352"
"KW550": ambiguous among ["KW 5501" "KW 5502"]
"XYZ789": no match
"": no match
"ABC199": no match; the nearest are ["abc-123"]
`))
}

func TestMatchNamesBadInput(t *testing.T) {
	t.Parallel()
	const inGBK = "\xb4\xa8A7K352\n"
	for inside, want := range map[string]string{
		"AB123\n" + inGBK:                "plates.txt:2: the text is not UTF-8",
		strings.Repeat("A", 25):          "plates.txt:1: a plate has at most 24 characters",
		strings.Repeat("AB123\n", 1<<20): "over the limit of 4 MiB",
	} {
		must(t, contains("the message", runMatch(t, inside, exitReads).want(t, 1).stderr, want))
	}
	must(t, contains("the message", runMatch(t, platesInside, "AB123\n"+strings.Repeat("A", 70_000)).want(t, 1).stderr, "read 2", "64 KiB"))

	got := runMatch(t, platesInside, inGBK+strings.Repeat("A", 25)+"\nABC123\n", "--json").want(t, 0)
	must(t, errors.Join(
		contains("the warnings", got.stderr, "read 1: the text is not UTF-8", "read 2: a plate has at most"),
		same("answers with no match", strings.Count(got.stdout, `"match":""`), 2),
		contains("the answers", got.stdout, `"match":"abc-123"`),
	))
}

func TestGateAndCloudFindPartialAndMisreadPlates(t *testing.T) {
	t.Parallel()
	s := startSite(t, rig.Lot{})
	g := s.startGate("north")
	g.enter("ABC1234", "川A7K352", "A8C1299", "XYZ789", "ABC1277")
	g.awaitSynced()
	for route, client := range map[string]rig.Client{"/api/v1/stays": g.Client, "/api/v1/lots/" + s.lot.Name() + "/stays": s.Client} {
		for query, want := range map[string]string{
			"ABC1234":                  "ABC1234",
			"BC12":                     "ABC1277 A8C1299 ABC1234",
			"8C12":                     "ABC1277 A8C1299 ABC1234",
			"8C12&limit=1":             "A8C1299",
			"BC12&limit=2":             "ABC1277 ABC1234",
			"ABC1237":                  "ABC1277 ABC1234",
			"k3s2":                     "川A7K352",
			url.QueryEscape("渝A7K352"): "川A7K352",
			"MNP456":                   "",
		} {
			var found []string
			for _, each := range decode[stay.List](t, get(t, client, route+"?plate="+query)).Stays {
				found = append(found, string(each.Plate))
			}
			must(t, same(route+"?plate="+query, strings.Join(found, " "), want))
		}
	}
}
