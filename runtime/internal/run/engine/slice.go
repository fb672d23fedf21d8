package engine

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/runtime/internal/base/event"
	"github.com/drover-run/drover/runtime/internal/base/outside"
	"github.com/drover-run/drover/runtime/internal/load/playbook"
	"github.com/drover-run/drover/runtime/internal/run/slice"
	"github.com/drover-run/drover/runtime/internal/run/task"
)

// cut takes this run's share of the hosts, and refuses the plays that must not be
// sliced before any of them begins.
func (r *run) cut(ctx context.Context, books []*playbook.Playbook) error {
	var err error
	if r.share, err = r.options.Slice.Cut(r.project.Inventory); err != nil || !r.share.Sliced() {
		return err
	}
	r.project.Sliced = true
	var errs []error
	if r.project.Settings.AnyErrorsFatal {
		errs = append(errs, slice.Refuse(problem.Pos{File: r.project.Settings.Origin("any_errors_fatal")}, "any_errors_fatal"))
	}
	for _, book := range books {
		for _, written := range book.Plays {
			r.share.Expect(written.Top())
			errs = append(errs, slice.CheckPlay(written), r.checkHead(ctx, written))
		}
	}
	if r.options.SliceAnyway {
		return nil
	}
	return errors.Join(errs...)
}

// checkHead looks at what a play evaluates once for all of its hosts, as far as that
// can be known this early. The play looks again when it begins.
func (r *run) checkHead(ctx context.Context, written *playbook.Play) error {
	if r.options.SliceAnyway {
		return nil
	}
	p := r.outline(written, task.YAML)
	p.common = p.common.With(written.Vars)
	var errs []error
	for _, q := range written.Prompts {
		if _, given := r.project.ExtraVars.Find(q.Name); !given {
			ctx := outside.WatchChance(ctx)
			e := p.evaluator(ctx, p.top)
			e.Value(q.Default)
			errs = append(errs, r.refuseChance(ctx, q.Pos, "the default of "+q.Name))
		}
	}
	e := p.evaluator(ctx, p.top)
	errs = append(errs, r.refuseStrategy(written.Pos, e.Text("strategy", written.Strategy, r.project.Settings.Strategy)))
	ctx = outside.WatchChance(ctx)
	e = p.evaluator(ctx, p.top)
	return errors.Join(append(errs, r.refuseLocal(written.Pos, e.Texts("hosts", written.Hosts)), r.refuseChance(ctx, written.Pos, "hosts"))...)
}

// refuseChance refuses a value that the whole play shares, if it was drawn at random in ctx.
func (r *run) refuseChance(ctx context.Context, pos problem.Pos, what string) error {
	if !r.share.Sliced() || r.options.SliceAnyway || !outside.Chanced(ctx) {
		return nil
	}
	return slice.Refuse(pos, "a random choice in "+what)
}

func (r *run) refuseStrategy(pos problem.Pos, name string) error {
	strategy, ok := r.project.Plugins.Strategy(name)
	if !ok || !r.share.Sliced() || r.options.SliceAnyway || strategy.Declaration().Sliceable {
		return nil
	}
	return slice.Refuse(pos, "the strategy "+name+", which does not declare itself sliceable,")
}

func (r *run) refuseLocal(pos problem.Pos, patterns []string) error {
	if !r.share.Sliced() || r.options.SliceAnyway {
		return nil
	}
	for _, pattern := range patterns {
		for term := range strings.FieldsFuncSeq(pattern, func(r rune) bool { return r == ',' || r == ':' || r == ' ' }) {
			if slices.Contains([]string{"localhost", "127.0.0.1"}, term) {
				return slice.Refuse(pos, "a play on localhost")
			}
		}
	}
	return nil
}

// checkIncluded holds what an include brings in to the same rules, and to its grants.
func (r *run) checkIncluded(in *playbook.Included) error {
	tasks := slices.Concat(in.Tasks, in.Handlers)
	if err := r.project.UngrantedTasks(tasks); err != nil || !r.share.Sliced() {
		return err
	}
	r.share.Expect(tasks)
	if r.options.SliceAnyway {
		return nil
	}
	return slice.CheckTasks(tasks)
}

// observe tells the share what a task gave a host, or its delegates.
func (r *run) observe(t *playbook.Task, out *task.Outcome) {
	r.share.Observe(out.Update)
	for _, update := range out.Delegated {
		r.share.Observe(*update)
	}
	if out.Status < event.Skipped {
		r.share.Ran(t)
	}
}

// slicedHosts stands for ansible_play_hosts and its like, which one slice can't know.
func slicedHosts(name string) any {
	return slice.Unknown(problem.New("%s would list only this slice's hosts", name).Fix("use groups, which is whole, or run this play unsliced"))
}
