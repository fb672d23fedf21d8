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
	t := &transport.Exec{Exec: *op, Stdin: stdin, Stdout: stdout, Stderr: stderr}
	t.Terminal, t.ReadOnly = terminal, c.effect(op) == abi.Looks
	switch {
	case !op.Login:
		t.Env = c.task.environment(op)
	case op.Argv != nil || op.Shell != "" || op.Profile || op.Dir != "" || op.Env != nil || stdin != nil || op.Timeout != 0:
		return plan{}, errors.New("a command for the login shell takes nothing but its script")
	}
	op.Began = time.Now()
	// What a command printed before it timed out is still worth having.
	return plan{remote: t, then: func(_ context.Context, err error) error {
		op.Status, op.Ended = t.Status, time.Now()
		err = cmp.Or(err, stdout.collect(op.Trim, &op.Stdout, &op.Out), stderr.collect(op.Trim, &op.Stderr, &op.ErrOut))
		if err == nil && cmp.Or(stdout.err, stderr.err) != nil {
			return errTooLoud(op.Status)
		}
		return err
	}}, nil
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
