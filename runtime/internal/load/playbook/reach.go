package playbook

import (
	"slices"
	"strings"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/base/trait"
	"github.com/drover-run/drover/runtime/internal/lang"
	"github.com/drover-run/drover/runtime/internal/load/source"
)

// Ansible looks at a task's arguments, and at the values of most keywords, only once
// a host gets there. Real projects carry faults in places where none does. This file
// decides which such faults in YAML refuse the run: those that are sure to fail it.

// A fate is what a fault would do to the run. Each is milder than the one before.
type fate uint8

const (
	fatal     fate = iota // a host gets there, and fails
	avoidable             // perhaps no host gets there
	handled               // the playbook ignores or rescues the failure
	unseen                // the run has begun, so the task can speak for itself
)

// fate judges a fault in a task that stands at a place.
func (b *builder) fate(t *Task, at place) fate {
	switch {
	case at.dynamic && b.Survey == nil:
		return unseen
	case at.handled || mayBeTrue(t.IgnoreErrors) || len(t.FailedWhen) > 0:
		return handled
	case at.conditional || b.Partial || b.mayHaveEnded || !b.selected(t, at):
		return avoidable
	}
	return fatal
}

// selected reports whether the run's tags are sure to take in a task.
func (b *builder) selected(t *Task, at place) bool {
	marks, known := b.tagFilter().WrittenMarks(slices.Concat(at.tags(), t.Tags))
	return known && b.tagFilter().Selects(marks)
}

// tags returns those that a task inherits here.
func (at place) tags() []any {
	written := slices.Clone(at.play.Tags)
	for _, outer := range at.around {
		written = append(written, outer.Tags...)
	}
	return written
}

// HasHosts reports whether a play is sure to have a host.
func (l *Loader) HasHosts(p *Play) bool {
	return lang.Constant(p.Hosts) && (l.Matches == nil || l.Matches(strings.Join(texts(p.Hosts), ",")))
}

// mayEnd reports whether an action may keep hosts from the rest of their play.
func mayEnd(a *Action, traits trait.Set) bool {
	if !traits.Has(trait.Steers) {
		return traits.Has(trait.Includes)
	}
	return slices.ContainsFunc(a.Args, func(part any) bool {
		args, _ := lang.Parts(part).(value.Dict)
		return strings.HasPrefix(written(args.At("action")), "end_")
	})
}

// ifReached runs checks of what only a host that gets to n meets. TOML has no
// past to keep working, so there every fault refuses the run.
func (b *builder) ifReached(n *source.Node, f fate, check func(*builder)) {
	switch {
	case f == fatal || n.Syntax == lang.Expr || b.Survey != nil && f == avoidable:
		check(b)
	case f != unseen:
		aside := b.newBuilder(b.ctx)
		check(aside)
		for _, err := range aside.problems {
			if b.Survey != nil {
				b.warn(err.Error())
			} else {
				b.warn("a host that gets here will fail: " + err.Error())
			}
		}
	}
}

// postpone keeps a keyword's fault until all the keywords beside it have been read,
// since they decide its fate.
func (b *builder) postpone(pos problem.Pos, err error) {
	b.postponed = append(b.postponed, problem.Locate(pos, err))
}

// judgePostponed reports the faults that were found among n's keywords.
func (b *builder) judgePostponed(n *source.Node, f fate) {
	faults := b.postponed
	if b.postponed = nil; len(faults) > 0 {
		b.ifReached(n, f, func(b *builder) { b.report(n.Pos, Problems(faults)) })
	}
}

// checkTask reports the faults in the keywords of a task, a block or a role.
func (b *builder) checkTask(t *Task, n *source.Node, at place) {
	if n.Syntax == lang.Expr { // Ansible shows a name that it cannot evaluate as it is
		b.checkTemplates(t.Pos, t.Name)
	}
	f, rest := b.fate(t, at), *t
	templates := func(f fate, values ...any) {
		b.ifReached(n, f, func(b *builder) { b.checkTemplates(t.Pos, values...) })
	}
	if t.Loop != nil { // it may be empty
		f = max(f, avoidable)
	}
	// A false condition spares those after it.
	for _, conditions := range [][]any{t.When, t.ChangedWhen, t.FailedWhen} {
		if len(conditions) > 1 {
			templates(max(f, avoidable), conditions[1:]...)
		}
	}
	first := func(conditions []any) []any { return conditions[:min(1, len(conditions))] }
	if len(t.When) > 0 {
		templates(f, t.When[0])
		f = max(f, avoidable)
	}
	rest.When, rest.ChangedWhen, rest.FailedWhen = nil, first(t.ChangedWhen), first(t.FailedWhen)
	if t.Block != nil { // its tasks may all be skipped, or have keywords of their own
		f = max(f, avoidable)
	}
	templates(f, rest.Values()...)
	b.judgePostponed(n, f)
}
