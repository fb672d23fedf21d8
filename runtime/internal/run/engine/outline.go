package engine

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/lang"
	"github.com/drover-run/drover/runtime/internal/load/playbook"
	"github.com/drover-run/drover/runtime/internal/run/sched"
	"github.com/drover-run/drover/runtime/internal/run/task"
	"github.com/drover-run/drover/sdk/abi"
)

// This file shows a strategy its play before any host goes through it.

// sectionAt has the sections by the first index of their steps.
var sectionAt = [...]abi.Section{abi.SectionFacts, abi.SectionPreTasks, abi.SectionTasks, abi.SectionPostTasks}

// Describe implements [sched.Task]. It evaluates nothing, so that a strategy learns no
// variable without its grant.
func (f *frame) Describe(at sched.Step) abi.StepInfo {
	info := abi.StepInfo{Step: []byte(at), Section: abi.SectionHandlers}
	info.Name, _ = cmp.Or(written(f.task.Name), f.task.Name).(string)
	if info.Name == "" && f.task.Action != nil {
		info.Name = f.task.Action.Written
	}
	if f.role != nil {
		info.Role = f.role.Name
	}
	if !f.handler {
		info.Section = sectionAt[at[0]]
	}
	info.Tags = constantTags(nil, f.keywords.Tags)
	return info
}

func constantTags(tags []string, written []any) []string {
	for _, tag := range written {
		if list, ok := lang.Parts(tag).([]any); ok {
			tags = constantTags(tags, list)
		} else if lang.Constant(tag) {
			tags = append(tags, value.Str(tag))
		}
	}
	return tags
}

// Outline gives a block that repeats the steps of its first round.
func (r *rollout) Outline() (steps []abi.StepInfo) {
	p := r.batch.play
	c := r.hostless()
	c.startAt = p.startAt
	seen := map[roleVisit]bool{}
	var walk func(outer *frame, step sched.Step, t *playbook.Task)
	walkAll := func(outer *frame, step sched.Step, list []*playbook.Task) {
		for i, t := range list {
			walk(outer, step.Child(i), t)
		}
	}
	walk = func(outer *frame, step sched.Step, t *playbook.Task) {
		f := outer.enter(t)
		if t.Block == nil {
			if e := p.evaluator(r.ctx, f); c.selects(&e, f, t) || e.Err != nil {
				steps = append(steps, f.Describe(step))
			}
			return
		}
		marks, _ := p.run.tags.WrittenMarks(f.keywords.Tags)
		visit := roleVisit{t, c.startAt, marks}
		if seen[visit] {
			return // roles may share a dependency
		}
		seen[visit] = true
		for _, repeats := range []bool{t.Loop != nil, t.Retry != nil} {
			if repeats {
				step = step.Child(0)
			}
		}
		walkAll(f, step.Child(bodyPart), t.Block.Body)
		walkAll(f, step.Child(rescuePart), t.Block.Rescue)
		walkAll(f, step.Child(alwaysPart), t.Block.Always)
	}

	var start sched.Step
	if p.gathering != nil {
		walk(p.top, start.Child(0), p.gathering)
	}
	for i, section := range p.sections() {
		walkAll(p.top, start.Child(1+i).Child(0), section)
	}
	for _, h := range newHandlerTable(p.written.Handlers, p.top).handlers {
		steps = append(steps, h.frame(h.base).enter(h.task).Describe(""))
	}
	return steps
}

// hostless returns a cursor that can only look at the play.
func (r *rollout) hostless() *cursor {
	return &cursor{run: r.batch.run, play: r.batch.play, batch: r.batch, ctx: r.ctx}
}

func (r *rollout) FindHandler(name string) error {
	p := r.batch.play
	c := r.hostless()
	templated := func(h *handler) bool { return !lang.Constant(h.task.Name) }
	if len(c.findHandlers(name)) > 0 || p.vetting && slices.ContainsFunc(p.additions.handlers.Load().handlers, templated) {
		return nil
	}
	return problem.New("the play has no handler %.200q", name).
		Fix("define it under handlers, or in a role that the play lists or imports").Suggest(name, c.handlerNames)
}

// vet lets strategies find the faults in their options before any play begins. It leaves
// out whatever has to be evaluated, which the strategy meets when its play does begin.
func (r *run) vet(ctx context.Context, books []*playbook.Playbook) error {
	var errs []error
	for _, book := range books {
		for _, written := range book.Plays {
			name, _ := cmp.Or[any](written.Strategy, r.project.Settings.Strategy).(string)
			plugin, ok := r.project.Plugins.Strategy(name)
			if !ok || !plugin.Declaration().Vets {
				continue
			}
			options, ok := constantOptions(plugin.Declaration(), written.StrategyOptions)
			if !ok {
				continue
			}
			p := r.outline(written, task.DialectOf(book))
			p.hosts, p.common, p.vetting = newRoster(nil), p.common.With(written.Vars), true
			p.strategyName, p.strategy = name, Strategy{plugin, options}
			p.gathering = p.gatherTask(new(p.evaluator(ctx, p.top)))
			b := p.newBatch(0, nil)
			err := b.steer(ctx, true)
			if reason := b.fate.get().reason; err == nil && reason != "" {
				err = errors.New(reason)
			}
			errs = append(errs, problem.Locate(written.Pos, err))
		}
	}
	return errors.Join(errs...)
}

// constantOptions returns those that are no templates, and whether the strategy can do without the rest.
func constantOptions(d *abi.Declaration, written any) (value.Dict, bool) {
	options, ok := lang.Parts(written).(value.Dict)
	if lang.Constant(written) {
		return options, true
	}
	for name, v := range options.All() {
		if !lang.Constant(v) {
			options = options.Delete(name)
		}
	}
	missing := func(arg abi.Arg) bool { return arg.Required && !options.Has(arg.Name) }
	return options, ok && len(d.Rules) == 0 && !slices.ContainsFunc(d.Args, missing)
}
