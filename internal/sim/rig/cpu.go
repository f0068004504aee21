package rig

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"time"
)

// clockTick is the unit of the times in /proc, on every architecture that Linux runs Go on.
const clockTick = 10 * time.Millisecond

// CPU returns the processor time that the process has used, which other work on the machine changes little.
func (p *Process) CPU() (time.Duration, error) {
	text, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", p.command.Process.Pid))
	if err != nil {
		return 0, err
	}
	// The program's name may have spaces. After it, these are the 12th and 13th fields.
	fields := bytes.Fields(text[bytes.LastIndexByte(text, ')')+1:])
	var user, system int64
	_, userErr := fmt.Sscan(string(fields[11]), &user)
	_, systemErr := fmt.Sscan(string(fields[12]), &system)
	return time.Duration(user+system) * clockTick, errors.Join(userErr, systemErr)
}
