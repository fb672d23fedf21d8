package hostfuncs

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/drover-run/drover/sdk/abi"
	"github.com/drover-run/drover/transport"
)

// This file holds the operation that runs programs on the target.

func init() { operation(actions, (*call).exec) }

func (c *call) exec(op *abi.Exec) (plan, error) {
	stdin, err := c.content(op.Stdin)
	if err != nil {
		return plan{}, err
	}
	terminal, err := c.terminal(op)
	if err != nil {
		return plan{}, err
	}
	stdout, stderr := c.output(op.Keep, false), c.output(op.Keep, true)
	var p plan
	var status *int
	switch {
	case !op.Login:
		t := &transport.Exec{
			Argv: op.Argv, Script: op.Script, Shell: op.Shell, Profile: op.Profile, Dir: op.Dir, Env: c.task.environment(op),
			Stdin: stdin, Stdout: stdout, Stderr: stderr, Timeout: op.Timeout, AsTerminal: terminal,
		}
		p, status = plan{remote: t}, &t.Status
	case op.Argv != nil || op.Shell != "" || op.Profile || op.Dir != "" || op.Env != nil || stdin != nil || op.Timeout != 0:
		return plan{}, errors.New("a command for the login shell takes nothing but its script")
	default:
		t := &transport.Raw{Command: op.Script, Terminal: terminal, Stdout: stdout, Stderr: stderr}
		p, status = plan{remote: t}, &t.Status
	}
	op.Began = time.Now()
	// What a command printed before it timed out is still worth having.
	p.then = func(_ context.Context, err error) error {
		op.Status, op.Ended = *status, time.Now()
		err = cmp.Or(err, stdout.collect(op.Trim, &op.Stdout, &op.Out), stderr.collect(op.Trim, &op.Stderr, &op.ErrOut))
		if err == nil && cmp.Or(stdout.err, stderr.err) != nil {
			return errTooLoud(op.Status)
		}
		return err
	}
	return p, nil
}

// terminal reports whether op is to print as on a terminal.
func (c *call) terminal(op *abi.Exec) (bool, error) {
	if !op.Terminal || c.task.Terminal == nil || !slices.Contains([]string{"ssh", "openssh"}, c.task.Target.Connection()) {
		return false, nil
	}
	return c.task.Terminal()
}

// environment returns what the task and op add to the user's variables.
func (t *Task) environment(op *abi.Exec) []string {
	env := slices.Clone(t.Env)
	if op.Utility {
		env = slices.DeleteFunc(env, func(variable string) bool { return strings.HasPrefix(variable, "PATH=") })
	}
	return append(env, op.Env...)
}
