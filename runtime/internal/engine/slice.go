package engine

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/runtime/internal/event"
	"github.com/drover-run/drover/runtime/internal/playbook"
	"github.com/drover-run/drover/runtime/internal/slice"
	"github.com/drover-run/drover/runtime/internal/task"
)

// cut takes this run's share of the hosts, and refuses the plays that must not be
// sliced before any of them begins.
func (r *run) cut(ctx context.Context, books []*playbook.Playbook) error {
	var err error
	if r.share, err = r.options.Slice.Cut(r.Inventory); err != nil || !r.share.Sliced() {
		return err
	}
	var errs []error
	if r.Settings.AnyErrorsFatal {
		errs = append(errs, slice.Refuse(problem.Pos{File: r.Settings.Origin("any_errors_fatal")}, "any_errors_fatal"))
	}
	for _, book := range books {
		for _, written := range book.Plays {
			r.share.Expect(slice.Tasks(written))
			errs = append(errs, slice.CheckPlay(written), r.checkLocal(ctx, written))
		}
	}
	if r.options.SliceAnyway {
		return nil
	}
	return errors.Join(errs...)
}

// checkLocal refuses a play on localhost, if its pattern can be known this early.
func (r *run) checkLocal(ctx context.Context, written *playbook.Play) error {
	p := r.outline(written, false)
	p.common = p.common.With(written.Vars)
	e := p.evaluator(ctx, p.top)
	return r.refuseLocal(written.Pos, e.Texts("hosts", written.Hosts))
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

// checkIncluded holds what an include brings in to the same rules.
func (r *run) checkIncluded(in *playbook.Included) error {
	if !r.share.Sliced() {
		return nil
	}
	tasks := slices.Concat(in.Tasks, in.Handlers)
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
