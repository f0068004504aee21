package rig

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"
)

// clockTick is the unit of the times in /proc, on every architecture that Linux runs Go on.
const clockTick = 10 * time.Millisecond

// CPU returns the processor time that the process has used, which other work on the machine changes little.
func (p *Process) CPU() (time.Duration, error) { return cpuOf(strconv.Itoa(p.command.Process.Pid)) }

// FamilyCPU is CPU for a server that forks a child for each client.
func (p *Process) FamilyCPU() (time.Duration, error) {
	children, err := os.ReadFile(fmt.Sprintf("/proc/%d/task/%[1]d/children", p.command.Process.Pid))
	total, unread := p.CPU()
	for _, child := range strings.Fields(string(children)) {
		used, _ := cpuOf(child) // One that has just ended will be counted in its parent's.
		total += used
	}
	return total, errors.Join(err, unread)
}

func cpuOf(pid string) (total time.Duration, err error) {
	text, err := os.ReadFile("/proc/" + pid + "/stat")
	if err != nil {
		return 0, err
	}
	// The program's name may have spaces. After it, the 12th to 15th fields are its own times and those of children that have ended.
	for _, field := range bytes.Fields(text[bytes.LastIndexByte(text, ')')+1:])[11:15] {
		ticks, unread := strconv.Atoi(string(field))
		total, err = total+time.Duration(ticks)*clockTick, errors.Join(err, unread)
	}
	return total, err
}
