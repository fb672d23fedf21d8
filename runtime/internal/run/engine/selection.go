package engine

import (
	"context"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/runtime/internal/base/event"
	"github.com/drover-run/drover/runtime/internal/base/prompt"
	"github.com/drover-run/drover/runtime/internal/lang"
	"github.com/drover-run/drover/runtime/internal/load/playbook"
	"github.com/drover-run/drover/runtime/internal/run/sched"
	"github.com/drover-run/drover/runtime/internal/run/task"
)

// selects reports whether the host meets a task at all. One that it doesn't leaves
// no trace, unlike one whose condition is false.
func (c *cursor) selects(e *task.Evaluator, f *frame, t *playbook.Task) bool {
	if f.handler {
		return true
	}
	if c.startAt == t {
		c.startAt = nil
	}
	if c.roles.done(f.role) {
		return false
	}
	selected := (c.startAt == nil || t == c.play.gathering) && c.selectsTags(e, f)
	c.roles.deselected = c.roles.deselected || !selected
	return selected
}

// selectsAny reports whether the run's tags leave anything of a list of tasks.
func (c *cursor) selectsAny(f *frame, list []*playbook.Task) bool {
	for _, t := range list {
		inner := f.enter(t)
		if b := t.Block; b != nil {
			// As in Ansible, a role counts even if none of its tasks does.
			if b.Role != nil || c.selectsAny(inner, b.Body) || c.selectsAny(inner, b.Rescue) || c.selectsAny(inner, b.Always) {
				return true
			}
		} else if e, _ := c.evaluator(inner); f.handler || c.selectsTags(&e, inner) || e.Err != nil {
			return true
		}
	}
	return false
}

func (c *cursor) selectsTags(e *task.Evaluator, f *frame) bool {
	var marks playbook.TagMarks
	for _, written := range f.keywords.Tags {
		if marks |= c.run.tags.Marks(e.Texts("tags", written)); !lang.Constant(written) {
			c.roles.varying++
		}
	}
	return c.run.tags.Selects(marks)
}

// findStart returns the play's first task that --start-at-task names. As in
// Ansible, it can't be one that is included at run time.
func (p *play) findStart(ctx context.Context) *playbook.Task {
	names := func(name string) bool {
		matched, _ := path.Match(strings.ReplaceAll(p.run.options.StartAt, "/", "\x00"), strings.ReplaceAll(name, "/", "\x00"))
		return matched || name == p.run.options.StartAt
	}
	seen := map[*playbook.Task]bool{} // roles may share a dependency
	var search func(f *frame, list []*playbook.Task) *playbook.Task
	search = func(f *frame, list []*playbook.Task) *playbook.Task {
		for _, t := range list {
			if seen[t] {
				continue
			}
			inner := f.enter(t)
			if t.Block != nil {
				seen[t] = true
				if found := search(inner, slices.Concat(t.Block.Body, t.Block.Always)); found != nil {
					return found
				}
			} else if name := title(p.evaluator(ctx, inner), t.Name); names(name) || f.role != nil && names(f.role.Name+" : "+name) {
				return t
			}
		}
		return nil
	}
	return search(p.top, slices.Concat(p.written.PreTasks, p.written.Tasks, p.written.PostTasks))
}

func errNoStart(name string) error {
	return problem.New("no task is named %q", name).
		Fix("--list-tasks shows the names; a task in an include_tasks or include_role can't be started at")
}

// consents asks the operator about a task under --step, once for all hosts.
func (c *cursor) consents(step sched.Step, t *event.Task) bool {
	m := c.party.meetings.find(step)
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.asked || !c.run.stepping.Load() {
		return !m.declined
	}
	answer, err := c.run.world.Ask(c.run.runner.Stopping, "Perform task: TASK: "+t.Name+" (N)o/(y)es/(c)ontinue: ", true)
	if errors.Is(err, prompt.ErrNoTerminal) {
		c.batch.abort(problem.New("--step has nobody to ask").Fix("run it on a terminal"))
	}
	m.asked = true
	switch strings.ToLower(strings.TrimSpace(answer)) {
	case "c", "continue":
		c.run.stepping.Store(false)
	case "y", "yes":
	default:
		m.declined = true
	}
	return !m.declined
}

// schedulingEvaluator is for the keywords that are read before a host waits for its turn.
// They are seldom templates, and without one it spares the making of a scope.
func (c *cursor) schedulingEvaluator(f *frame) task.Evaluator {
	k := f.keywords
	varies := func(v any) bool { return !lang.Constant(v) }
	if c.play.hostlyFiles || varies(k.RunOnce) || varies(k.Throttle) || varies(k.AnyErrorsFatal) || slices.ContainsFunc(k.Tags, varies) {
		e, _ := c.evaluator(f)
		return e
	}
	return task.Evaluator{Context: c.ctx, Lang: c.run.project.Lang, Pos: f.pos}
}
