package capture

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/internal/capture/tty"
)

// wakeEvery bounds how long a stop, or a port's coming and going, is unnoticed.
const wakeEvery = 50 * time.Millisecond

// Recording says what to record, and where.
type Recording struct {
	Line config.Serial
	// File must not exist yet.
	File string
	// Begun is called once the port is open, and Seen for each chunk once it is in the file.
	Begun func()
	Seen  func(Chunk)
}

// Run records until ctx ends. It sends nothing to the port, and leaves a whole capture however it ends.
func (r Recording) Run(ctx context.Context) (err error) {
	if err := checkLine(r.Line); err != nil {
		return err
	}
	port, err := tty.Open(r.Line)
	if errors.Is(err, tty.ErrHeld) {
		return fmt.Errorf("%w; stop that first, since each would get only some of the bytes", err)
	} else if err != nil {
		return err
	}
	defer port.Close()
	if err := port.SetReadTimeout(wakeEvery); err != nil {
		return err
	}
	// Plates are personal data.
	file, err := os.OpenFile(r.File, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Sync(), file.Close()) }()
	return r.copy(ctx, port, file)
}

func (r Recording) copy(ctx context.Context, port io.Reader, file io.Writer) error {
	began := time.Now()
	size, err := fmt.Fprintf(file, "%s\n# %q from %s\n", header(r.Line), r.Line.Port, began.Format(time.RFC3339))
	if err != nil {
		return err
	}
	r.Begun()
	buffer := make([]byte, 1024)
	for ctx.Err() == nil {
		n, err := port.Read(buffer)
		if err != nil {
			return fmt.Errorf("lost %s: %w; what came before is in %s", r.Line.Port, err, r.File)
		}
		chunk := Chunk{At: time.Since(began), Data: buffer[:n]}
		line := chunk.String() + "\n"
		if chunk.At > MaxLength || size+len(line) > MaxSize {
			return fmt.Errorf("stopped at the limit of %d MiB or %.0f hours; what came before is in %s", MaxSize>>20, MaxLength.Hours(), r.File)
		}
		if n > 0 {
			if _, err := io.WriteString(file, line); err != nil {
				return err
			}
			size += len(line)
			r.Seen(chunk)
		}
	}
	return nil
}
