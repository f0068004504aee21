package rig

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

const (
	startWithin = time.Minute
	stopWithin  = 30 * time.Second
)

// Program is a command, with any arguments that come before its own.
type Program []string

// Process is a program that was started here.
type Process struct {
	command *exec.Cmd
	exited  chan struct{}
	err     error

	mu  sync.Mutex
	log bytes.Buffer
}

// Start runs a command, which dies with this process at the latest.
func Start(command *exec.Cmd) (*Process, error) {
	p := &Process{command: command, exited: make(chan struct{})}
	command.Stdout, command.Stderr = p, p
	if command.SysProcAttr == nil {
		command.SysProcAttr = &syscall.SysProcAttr{}
	}
	command.SysProcAttr.Pdeathsig = syscall.SIGKILL
	command.WaitDelay = time.Second
	if err := command.Start(); err != nil {
		return nil, err
	}
	go func() {
		p.err = command.Wait()
		close(p.exited)
	}()
	return p, nil
}

// Command returns the program with its arguments.
func (p Program) Command(args ...string) *exec.Cmd {
	command := exec.Command(p[0], p[1:]...)
	command.Args = append(command.Args, args...)
	return command
}

func (p *Process) Write(output []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.log.Write(output)
}

// Log is all that the process has printed.
func (p *Process) Log() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.log.String()
}

// AwaitLog waits for the process to print something, and returns the pattern's groups. If it does not, it is killed.
func (p *Process) AwaitLog(ctx context.Context, pattern *regexp.Regexp) (groups []string, err error) {
	err = Await(ctx, startWithin, func() error {
		select {
		case <-p.exited:
			return nil
		default:
		}
		if groups = pattern.FindStringSubmatch(p.Log()); groups == nil {
			return errors.New("it is not ready")
		}
		return nil
	})
	if groups == nil {
		p.Kill()
		return nil, errors.Join(fmt.Errorf("%s did not start: %s", p.command.Path, p.Log()), err)
	}
	return groups[1:], nil
}

// Signal does nothing to a process that has ended.
func (p *Process) Signal(signal os.Signal) { _ = p.command.Process.Signal(signal) }

// Suspend returns once every thread has stopped, which on a busy computer is well after the signal. SIGCONT ends it.
func (p *Process) Suspend() error {
	p.Signal(syscall.SIGSTOP)
	for {
		if err := unix.Waitid(unix.P_PID, p.command.Process.Pid, new(unix.Siginfo), unix.WSTOPPED, nil); !errors.Is(err, unix.EINTR) {
			return err
		}
	}
}

// Kill ends the process as a crash would, and waits for it.
func (p *Process) Kill() {
	p.Signal(syscall.SIGKILL)
	<-p.exited
}

// Stop asks the process to end, and fails unless it exits with status 0.
func (p *Process) Stop() error { return p.StopBy(syscall.SIGTERM) }

func (p *Process) StopBy(signal os.Signal) error {
	p.Signal(signal)
	select {
	case <-p.exited:
		return p.err
	case <-time.After(stopWithin):
		p.Kill()
		return fmt.Errorf("%s did not stop within %v", p.command.Path, stopWithin)
	}
}

var anonymousMemory = regexp.MustCompile(`RssAnon:\s*(\d+) kB`)

// MemoryMB is the anonymous memory in use, in millions of bytes. It leaves out mapped files, which the kernel can drop.
func (p *Process) MemoryMB() (float64, error) {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.command.Process.Pid))
	found := anonymousMemory.FindSubmatch(status)
	if found == nil {
		return 0, errors.Join(errors.New("cannot read the process's memory use"), err)
	}
	kibibytes, err := strconv.ParseFloat(string(found[1]), 64)
	return kibibytes * 1024 / 1e6, err
}

// GateProcess is a running agent.
type GateProcess struct {
	*Process
	Gate
}

var gateReady = regexp.MustCompile(`msg="gate running".* booth=(\S+)\n`)

// StartGate runs an agent and waits until its lanes work.
func StartGate(ctx context.Context, agent Program, gateFile string) (*GateProcess, error) {
	process, err := Start(agent.Command("run", "--config", gateFile))
	if err != nil {
		return nil, err
	}
	groups, err := process.AwaitLog(ctx, gateReady)
	if err != nil {
		return nil, err
	}
	return &GateProcess{process, Gate{Client{URL: groups[0]}}}, nil
}

// CloudProcess is a running cloud.
type CloudProcess struct {
	*Process
	Cloud
	Broker string
}

var cloudReady = regexp.MustCompile(`msg="cloud running" api=(\S+) broker=(\S+)\n`)

// StartCloud runs a cloud and waits until its API answers.
func StartCloud(ctx context.Context, cloud Program, cloudFile string) (*CloudProcess, error) {
	process, err := Start(cloud.Command("run", "--config", cloudFile))
	if err != nil {
		return nil, err
	}
	groups, err := process.AwaitLog(ctx, cloudReady)
	if err != nil {
		return nil, err
	}
	client, err := DialCloud(groups[0], filepath.Dir(cloudFile))
	if err != nil {
		process.Kill()
		return nil, err
	}
	return &CloudProcess{process, client, groups[1]}, nil
}
