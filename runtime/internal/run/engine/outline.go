package engine

import (
	"cmp"
	"slices"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/lang"
	"github.com/drover-run/drover/runtime/internal/load/playbook"
	"github.com/drover-run/drover/runtime/internal/run/sched"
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
		steps = append(steps, h.frame(h.base, false).enter(h.task).Describe(""))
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
