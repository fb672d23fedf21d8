package engine

import (
	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/runtime/internal/load/playbook"
	"github.com/drover-run/drover/runtime/internal/run/sched"
)

// maxDependencies bounds how often one use of a role enters a dependency. One whose tasks
// are all skipped is met again on every path to it, and each level can double those.
const maxDependencies = 500_000

// roleState is how far a host has come with a role.
type roleState uint8

const (
	roleRan roleState = iota + 1 // a task of it was not skipped
	roleDone
)

// roleProgress is what one host has done of a play's roles.
type roleProgress struct {
	states map[string]roleState // by key
	// idle are the visits that came to no task, and would not another time.
	idle map[roleVisit]bool
	// deselected says that tags or --start-at-task have kept the host from a task.
	deselected bool
	// varying counts the tags that were templates, which can come out otherwise another time.
	varying int
}

// A roleVisit is a dependency's block, and all else that decides which tasks a host meets in it.
type roleVisit struct {
	block, startAt *playbook.Task
	tags           playbook.TagMarks
}

func (p *roleProgress) done(use *roleUse) bool {
	return use != nil && !use.AllowDuplicates && p.states[use.key] == roleDone
}

// ran notes that a task was not skipped. Use is nil outside a role.
func (p *roleProgress) ran(use *roleUse) {
	if use == nil || p.states[use.key] != 0 {
		return
	}
	if p.states == nil {
		p.states = map[string]roleState{}
	}
	if p.states[use.key] = roleRan; p.deselected {
		p.idle = nil // now even a visit that meets none of the role's tasks would finish it
	}
}

func (p *roleProgress) finish(use *roleUse) {
	if p.states[use.key] == roleRan {
		p.states[use.key] = roleDone
	}
}

// enterBlock runs a block that stands in the frame outer. It passes over a dependency in which
// the host has found nothing to do before, so that it does not go down every path to shared ones.
func (c *cursor) enterBlock(outer *frame, step sched.Step, t *playbook.Task) flow {
	role := t.Block.Role
	if role == nil || role.Included || outer.role == nil {
		return c.block(outer.enter(t), step, t)
	}
	tags, constant := c.run.tags.WrittenMarks(outer.keywords.Tags)
	visit, p := roleVisit{t, c.startAt, tags}, &c.roles
	if constant && p.idle[visit] {
		return onward
	}
	if err := outer.role.countDependency(t.Pos); err != nil {
		c.batch.abort(refusal{err})
		return ended
	}
	at, varying := c.at, p.varying
	next := c.block(outer.enter(t), step, t)
	if constant && next == onward && c.at == at && p.varying == varying {
		if p.idle == nil {
			p.idle = map[roleVisit]bool{}
		}
		p.idle[visit] = true
	}
	return next
}

func (use *roleUse) countDependency(pos problem.Pos) error {
	for use.parent != nil && !use.Included {
		use = use.parent
	}
	if use.entered++; use.entered <= maxDependencies {
		return nil
	}
	return problem.At(pos, "the role %s comes to its dependencies more than %d times, which is the limit", use.Name, maxDependencies).
		Fix("a role whose tasks are all skipped is tried again wherever another depends on it: list it in fewer places")
}
