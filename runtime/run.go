package runtime

import (
	"cmp"
	"context"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/runtime/internal/load/playbook"
	"github.com/drover-run/drover/runtime/internal/project"
	"github.com/drover-run/drover/runtime/internal/project/check"
	"github.com/drover-run/drover/runtime/internal/record/journal"
	"github.com/drover-run/drover/runtime/internal/run/engine"
	"github.com/drover-run/drover/runtime/internal/show/callback"
)

// Run carries out the request, and returns the exit code of "drover run". An error is what
// kept the run from starting or from going on; a host's failure is an event, and no error.
func (p *Project) Run(ctx context.Context) (exitCode int, err error) { return p.run(ctx, nil) }

// run is Run, or with from, the rest of an earlier run.
func (p *Project) run(ctx context.Context, from *resumption) (int, error) {
	return p.play(ctx, from, func(loaded *project.Project, books []*playbook.Playbook, o engine.Options) (int, error) {
		return p.withPython(ctx, loaded, books, o, func(ctx context.Context, o engine.Options) (int, error) {
			return p.record(ctx, loaded, books, o, from)
		})
	})
}

// play loads the request's playbooks, and calls work with them and the engine's options.
func (p *Project) play(ctx context.Context, from *resumption, work func(*project.Project, []*playbook.Playbook, engine.Options) (int, error)) (code int, err error) {
	r, c := &p.request, p.caller
	err = p.use(ctx, project.Options{Preload: true}, func(loaded *project.Project) (err error) {
		if err := cmp.Or(from.checkVariables(loaded), p.checkPlan(loaded)); err != nil {
			return err
		}
		from.reselect(loaded)
		var books []*playbook.Playbook
		if r.AdHoc != nil {
			books, err = loaded.LoadAdHoc(ctx, r.AdHoc.Pattern, r.Limit, r.AdHoc.Background)
		} else {
			books, err = loaded.Load(ctx, r.Playbooks, r.Limit, r.StartAtTask != "" || r.Step)
		}
		if err != nil || len(books) == 0 {
			return err
		}
		if err := check.IncludedPlugins(ctx, loaded, books); err != nil {
			return err
		}
		o := engine.Options{
			Events: c.Events, World: engine.Real(c.Prompter), Stop: c.Stop, Limit: r.Limit, Check: r.Check, Diff: p.settings.Diff,
			Step: r.Step, Stream: r.Stream, ShowsOutput: r.AdHoc != nil, FlushCache: r.FlushCache, StartAt: r.StartAtTask,
			Approve: r.Approve, SliceAnyway: r.SliceAnyway, MaxForks: r.MaxForks,
		}
		o.Slice, _ = r.slice() // it has been validated
		if o.Passwords, err = c.passwords(ctx, p.settings); err != nil {
			return err
		}
		if code, err = work(loaded, books, o); err != nil {
			return problem.Exit(ending(code, err), err)
		}
		return nil
	})
	if err != nil {
		code = ExitCode(err)
	}
	return code, err
}

// record runs playbooks with their journal. No other function hands one to the engine.
func (p *Project) record(ctx context.Context, loaded *project.Project, books []*playbook.Playbook, o engine.Options, from *resumption) (code int, err error) {
	done, err := p.guard(ctx, loaded, books, &o, from)
	if err != nil {
		return ExitCode(err), err
	}
	defer func() { done(ending(code, err)) }()
	var w *journal.Writer
	if from == nil {
		w = p.newJournal(loaded)
	} else {
		o.Pool = o.NewPool(loaded) // so that no host is logged in to twice
		defer o.Pool.Close()
		if err := from.Rehearse(ctx, loaded, books, o); err != nil {
			return problem.ExitError, err
		}
		if w, err = p.continueJournal(ctx, loaded, from); err != nil {
			return problem.ExitError, err
		}
	}
	p.announce(loaded, w)
	if w != nil {
		o.World = w.Record(o.World)
	}
	if names := loaded.Callbacks(); names != nil && p.hasCallbacks() {
		relay, events := callback.Start(ctx, loaded, names, o.Check, p.caller.Log), o.Events
		o.Events = func(e Event) {
			relay.Print(e)
			events(e)
		}
		defer func() { relay.Finish(ctx, ending(code, err)) }()
	}
	var save func()
	o.Ahead, save = p.readAhead(loaded)
	defer save()
	code, err = engine.Run(ctx, loaded, books, o)
	w.Close(code)
	return code, err
}

// ending is the exit code of a run for which the engine gave code and err.
func ending(code int, err error) int {
	if err == nil {
		return code
	}
	return ExitCode(problem.Exit(max(code, problem.ExitError), err))
}
