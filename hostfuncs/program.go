package hostfuncs

import (
	"cmp"
	"context"
	"errors"
	"os/exec"
	"syscall"
	"time"

	"github.com/drover-run/drover/sdk/abi"
	"github.com/drover-run/drover/transport"
)

// This file holds the operation that runs a program on the controller.

// maxOutside is how many programs and HTTP requests a module runs at once. The
// rest wait their turn.
const maxOutside = 64

// pipeGrace is how long a program's children may hold its pipes after it exits.
const pipeGrace = time.Second

func init() { operation(waiters, (*call).runProgram) }

func (m *Module) acquire(ctx context.Context) (release func(), err error) {
	select {
	case m.outside <- struct{}{}:
		return func() { <-m.outside }, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (c *call) runProgram(op *abi.Run) (plan, error) {
	if len(op.Argv) == 0 {
		return plan{}, errors.New("no program is named")
	}
	if err := c.need(onPrograms, op.Argv[0]); err != nil {
		return plan{}, err
	}
	if len(op.Env) > 0 { // a variable such as LD_PRELOAD can make a program do anything
		if err := c.need(onPrograms, "env"); err != nil {
			return plan{}, err
		}
	}
	stdin, err := c.content(op.Stdin)
	return c.outside(op, func(ctx context.Context) error { return c.spawn(ctx, op, stdin) }), err
}

func (c *call) spawn(ctx context.Context, op *abi.Run, stdin transport.Content) error {
	release, err := c.plugin.module.acquire(ctx)
	if err != nil {
		return err
	}
	defer release()
	if op.Timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, op.Timeout)
		defer cancel()
	}
	stdout, stderr := &collector{call: c}, &collector{call: c}
	cmd := exec.CommandContext(ctx, op.Argv[0], op.Argv[1:]...)
	if cmd.Env = cmd.Environ(); op.AsTask && c.task != nil {
		cmd.Env = append(cmd.Env, c.task.Env...)
	}
	cmd.Env = append(cmd.Env, op.Env...)
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = stdout, stderr, pipeGrace
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	if stdin != nil {
		r, err := stdin.Open()
		if err != nil {
			return err
		}
		defer r.Close()
		cmd.Stdin = r
	}
	switch err := cmd.Run(); {
	case errors.Is(err, exec.ErrNotFound):
		return &abi.Error{Code: abi.ErrNotFound.Code, Message: err.Error()}
	case cmd.ProcessState == nil:
		return err
	}
	op.Status, op.Stdout, op.Stderr = cmd.ProcessState.ExitCode(), stdout.text.String(), stderr.text.String()
	if status, ok := cmd.ProcessState.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		op.Status = -int(status.Signal())
	}
	return cmp.Or(ctx.Err(), stdout.err, stderr.err)
}
