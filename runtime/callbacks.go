package runtime

import (
	"context"
	"errors"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/runtime/internal/action/bridge"
	"github.com/drover-run/drover/runtime/internal/load/playbook"
	"github.com/drover-run/drover/runtime/internal/project"
	"github.com/drover-run/drover/runtime/internal/run/engine"
	"github.com/drover-run/drover/runtime/internal/show/callback"
)

// hasCallbacks is false for an ad hoc command, unless a setting asks for them.
func (p *Project) hasCallbacks() bool { return p.request.AdHoc == nil || p.settings.AdHocCallbacks }

// withPython calls run with options whose events go to the Python callbacks too. If those
// cannot go on, neither does the run: one may have been about to stop it, or to set a variable.
func (p *Project) withPython(ctx context.Context, loaded *project.Project, books []*playbook.Playbook, o engine.Options,
	run func(context.Context, engine.Options) (int, error)) (code int, err error) {
	c := p.caller
	var set bridge.CallbackSet
	if p.hasCallbacks() {
		set, err = loaded.PythonCallbacks(c.Stdout != nil && !p.request.Command.OneLine)
	}
	if err := errors.Join(err, loaded.StartVarsPlugins()); err != nil {
		return problem.ExitSettings, err
	} else if set.Empty() {
		return run(ctx, o)
	}
	about := callback.Run{Books: books, AdHoc: p.request.AdHoc != nil, Check: o.Check, Limit: o.Limit, Stdout: c.Stderr, Stderr: c.Stderr}
	if set.Stdout != nil {
		about.Stdout = c.Stdout
	}
	python, err := callback.StartPython(ctx, loaded, set, about)
	if err != nil {
		return problem.ExitError, err
	}
	defer func() {
		if !python.Close(ctx) && ctx.Err() == nil {
			c.warn("the Python callbacks had not finished " + p.settings.CallbackTimeout.String() + " after the run, and were stopped; to wait longer, raise callback_timeout")
		}
	}()

	running, abort := context.WithCancel(ctx)
	defer abort()
	var fault error
	events := o.Events
	o.Events = func(e Event) {
		if events(e); fault == nil {
			if fault = python.Tell(ctx, e); fault != nil {
				abort()
			}
		}
	}
	if code, err = run(running, o); fault != nil && ctx.Err() == nil {
		return problem.ExitError, fault
	}
	return code, err
}
