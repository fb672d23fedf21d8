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
	if err := c.needTarget(mayExec); err != nil {
		return plan{}, err
	}
	stdin, err := c.content(op.Stdin)
	if err != nil {
		return plan{changes: true}, err
	}
	stdout, stderr := c.output(op.Keep, false), c.output(op.Keep, true)
	var p plan
	var status *int
	switch {
	case !op.Login:
		t := &transport.Exec{
			Argv: op.Argv, Script: op.Script, Shell: op.Shell, Profile: op.Profile, Dir: op.Dir, Env: slices.Concat(c.task.Env, op.Env),
			Stdin: stdin, Stdout: stdout, Stderr: stderr, Timeout: op.Timeout,
		}
		p, status = plan{remote: t, failure: &t.Err}, &t.Status
	case op.Argv != nil || op.Shell != "" || op.Profile || op.Dir != "" || op.Env != nil || stdin != nil || op.Timeout != 0:
		return plan{}, errors.New("a command for the login shell takes nothing but its script")
	default:
		t := &transport.Raw{Command: op.Script, Stdout: stdout, Stderr: stderr}
		p, status = plan{remote: t, failure: &t.Err}, &t.Status
	}
	op.Began = time.Now()
	// What a command printed before it timed out is still worth having.
	p.then = func(_ context.Context, err error) error {
		op.Status, op.Ended = *status, time.Now()
		return cmp.Or(err, c.collect(stdout, op.Trim, &op.Stdout, &op.Out), c.collect(stderr, op.Trim, &op.Stderr, &op.ErrOut))
	}
	return p, nil
}

func (c *call) output(kept, stderr bool) *collector {
	w := &collector{call: c, kept: kept}
	if kept && c.task.Output != nil {
		w.watch = func(chunk []byte) { c.task.Output(chunk, stderr) }
	}
	return w
}

// collect puts an output in the reply, or behind a handle.
func (c *call) collect(w *collector, trim bool, data *string, handle *abi.Handle) (err error) {
	output := w.text.String()
	switch {
	case w.err != nil:
		output = ""
	case trim:
		output = strings.TrimRight(output, "\r\n")
	}
	if w.kept {
		*handle, err = c.keep(text(output))
	} else {
		*data = output
	}
	return cmp.Or(err, w.err)
}
