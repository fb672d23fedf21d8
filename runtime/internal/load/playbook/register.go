package playbook

import (
	"iter"
	"slices"
	"strings"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/runtime/internal/lang"
	"github.com/drover-run/drover/runtime/internal/load/source"
	"github.com/drover-run/drover/runtime/internal/load/vars"
)

// CurrentTask is the variable in which a task's own expressions find its result.
const CurrentTask = "_task"

func (b *builder) register(t *Task) func(source.Field) {
	return func(f source.Field) {
		var ok bool
		if t.Register, ok = f.Text(); ok {
			b.variableName(f.Pos, t.Register)
			return
		}
		if f.Kind != source.Map {
			b.mistyped(f, "a variable's name, or a map of names to expressions")
		}
		for _, entry := range f.Fields {
			if _, isText := entry.Text(); !isText || entry.Name() == CurrentTask {
				b.add(problem.At(entry.Pos, "register cannot set %s to this", entry.Name()).Fix("write each as NAME: EXPRESSION, such as out: _task.result.stdout"))
				continue
			}
			b.variableName(entry.Pos, entry.Name())
			t.Projections.Put(entry.Name(), vars.Var{Value: entry.Condition(), Pos: entry.Pos})
		}
	}
}

// Registered yields the names of the variables that a task registers.
func (t *Task) Registered() iter.Seq[string] {
	if t.Register != "" {
		return slices.Values([]string{t.Register})
	}
	return t.Projections.Names()
}

// ReadsResult reports whether any expression can see the task's result.
func (t *Task) ReadsResult() bool { return t.Register != "" || t.SeesItself }

// seesItself works out [Task.SeesItself].
func seesItself(t *Task) (found bool) {
	look := func(template *lang.Template) { found = found || strings.Contains(template.Source(), CurrentTask) }
	for _, v := range t.Values() {
		if !lang.Evaluated(v) {
			lang.EachTemplate(v, look)
		}
	}
	for _, v := range t.Vars {
		lang.EachTemplate(v.Value, look)
	}
	return found || t.Projections != nil
}
