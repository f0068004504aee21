package support

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/boomgate/boomgate/internal/version"
)

const (
	journalLines = "--lines=20000"
	// maxLogFile is about as much.
	maxLogFile = 4 << 20
	toolWithin = 30 * time.Second
)

func output(ctx context.Context, tool string, args ...string) (string, error) {
	ctx, stop := context.WithTimeout(ctx, toolWithin)
	defer stop()
	printed, err := exec.CommandContext(ctx, tool, args...).Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		err = fmt.Errorf("%s: %w: %.300s", tool, err, bytes.TrimSpace(exit.Stderr))
	}
	return string(printed), err
}

func journal(ctx context.Context, selection ...string) (string, error) {
	return output(ctx, "journalctl", append(selection, journalLines, "--output=short-iso", "--no-hostname", "--all", "--quiet")...)
}

func serviceLog(ctx context.Context) (string, error) {
	log, err := journal(ctx, "--unit=boomgate.service")
	if log == "" && err == nil {
		err = errors.New("the journal shows nothing of boomgate.service")
	}
	if err != nil {
		return "", fmt.Errorf("%w; run this with sudo, or name a file with --log", err)
	}
	return log, nil
}

// endOfFile drops the line that it begins within, whose quotes could not be told from the rest.
func endOfFile(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	_, whole := file.Seek(-maxLogFile-1, io.SeekEnd)
	data, err := io.ReadAll(io.LimitReader(file, maxLogFile+1))
	if len(data) > maxLogFile {
		if whole != nil {
			return "", fmt.Errorf("%s gives over %d MiB, and has no end to read from", path, maxLogFile>>20)
		}
		_, data, _ = bytes.Cut(data, []byte("\n"))
	}
	return string(data), err
}

func describeComputer() string {
	lines := []string{fmt.Sprintf("boomgate %s, %s, %s", version.String(), runtime.Version(), runtime.GOARCH)}
	for _, path := range []string{"/proc/version", "/proc/device-tree/model", "/etc/debian_version", "/proc/uptime", "/proc/loadavg"} {
		if text, err := os.ReadFile(path); err == nil {
			lines = append(lines, path+": "+strings.Trim(string(text), "\x00\n"))
		}
	}
	links, _ := filepath.Glob("/dev/serial/by-*/*") // The pattern is well formed.
	for _, link := range links {
		device, _ := filepath.EvalSymlinks(link)
		lines = append(lines, link+" is "+device)
	}
	return strings.Join(lines, "\n") + "\n"
}

// listFolder gives names and sizes, and goes into no folder below.
func listFolder(dir string) (string, error) {
	entries, err := os.ReadDir(dir)
	var list strings.Builder
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			fmt.Fprintf(&list, "%s %12d %s %s\n", info.Mode(), info.Size(), info.ModTime().Format(time.RFC3339), entry.Name())
		}
	}
	return list.String(), err
}
