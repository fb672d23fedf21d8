package shell

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"strings"
	"syscall"

	"github.com/creack/pty"
)

// Spawn starts a process on the controller, in a session of its own so that a
// Ctrl-C reaches only drover.
func Spawn(cmd *exec.Cmd) (*Stream, error) {
	// With pipes of our own, Wait does not wait for a daemon that holds them.
	var ours, theirs []*os.File
	for i := range 3 {
		r, w, err := os.Pipe()
		if err != nil {
			closeAll(append(ours, theirs...))
			return nil, err
		}
		if i == 0 {
			r, w = w, r
		}
		ours, theirs = append(ours, r), append(theirs, w)
	}
	defer closeAll(theirs)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = theirs[0], theirs[1], theirs[2]
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := cmd.Start(); err != nil {
		closeAll(ours)
		return nil, err
	}
	return watch(cmd, ours[0], ours[1], ours[2], func() { closeAll(ours) }), nil
}

// SpawnOnTerminal starts a process on the controller with a new terminal.
func SpawnOnTerminal(cmd *exec.Cmd) (*Stream, error) {
	terminal, err := pty.Start(cmd)
	if err != nil {
		return nil, err
	}
	return watch(cmd, terminal, terminal, strings.NewReader(""), func() { terminal.Close() }), nil
}

func watch(cmd *exec.Cmd, stdin io.WriteCloser, stdout, stderr io.Reader, release func()) *Stream {
	exited := make(chan struct{})
	var err error
	go func() {
		err = cmd.Wait()
		close(exited)
	}()
	status := func() (int, error) {
		exit, ok := errors.AsType[*exec.ExitError](err)
		if !ok {
			return 0, err
		}
		if wait, ok := exit.Sys().(syscall.WaitStatus); ok && wait.Signaled() {
			return -int(wait.Signal()), nil
		}
		return exit.ExitCode(), nil
	}
	kill := func() {
		select {
		case <-exited: // its number may be another's by now
		default:
			_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL)
		}
	}
	return &Stream{Stdin: stdin, Stdout: stdout, Stderr: stderr, Exited: exited, Status: status, Kill: kill, Close: release}
}

func closeAll(files []*os.File) {
	for _, file := range files {
		file.Close()
	}
}
