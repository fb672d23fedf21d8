package plan

import (
	"context"
	"strings"
	"sync"

	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/action/registry"
	"github.com/drover-run/drover/runtime/internal/base/outside"
	"github.com/drover-run/drover/runtime/internal/base/trait"
	"github.com/drover-run/drover/runtime/internal/load/playbook"
	"github.com/drover-run/drover/runtime/internal/load/vars"
)

// A haze is what steps that the plan could not follow may have done to a host's variables.
type haze struct {
	mu     sync.Mutex
	by     [maySetAny + 1]string // the latest step of each degree, or a graver one
	byName map[string]string
}

// A degree is how freely a step may have set variables.
type degree uint8

const (
	maySetSome degree = iota // it excuses one that is undefined
	maySetNew                // a default or a test may be wrong too
	maySetAny                // and so may one that a file has set
)

func (h *haze) blur(to degree, by string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for d := range to + 1 {
		h.by[d] = by
	}
}

// blurTasks notes the variables of tasks that may run, and that the plan does not go through.
func (h *haze) blurTasks(tasks []*playbook.Task, by string) {
	for t := range playbook.Walk(tasks) {
		if t.Action != nil && registry.TraitsOf(t.Action.Name).Has(trait.Includes|trait.IncludesVars) {
			h.blur(maySetNew, by)
		}
		h.name(t, by)
	}
}

// name notes that a task's variables may have been set by some step, or with "" that they surely are.
func (h *haze) name(t *playbook.Task, by string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.byName == nil && by == "" {
		return
	} else if h.byName == nil {
		h.byName = map[string]string{}
	}
	for name := range t.Registered() {
		h.byName[name] = by
	}
	if t.Action != nil && registry.TraitsOf(t.Action.Name).Has(trait.SetsArguments) {
		for name := range written(t).All() {
			h.byName[value.Str(name)] = by
		}
	}
}

// over returns the step that may have set a variable, or "".
func (h *haze) over(name string, in *vars.Scope) string {
	h.mu.Lock()
	defer h.mu.Unlock()
	if by := h.byName[name]; by != "" || h.by[maySetNew] == "" || strings.HasPrefix(name, "ansible_") {
		return by
	}
	if _, set := in.Lookup(name); !set {
		return h.by[maySetNew]
	} else if v, _ := in.Find(name); v.Pos.File != "" {
		return h.by[maySetAny]
	}
	return ""
}

func (h *haze) excuse() string {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.by[maySetSome]
}

// lookUp is the [task.Confidant] of a plan.
func (w *planner) lookUp(ctx context.Context, name string, in *vars.Scope) (isSecret bool) {
	if t, ok := ctx.Value(trackKey{}).(*track); ok {
		if by := t.host.over(name, in); by != "" && !w.fixed(name) {
			t.current.Load().item(0).Meet(outside.Doubt{Why: "whether " + name + " is set by " + by})
		}
	}
	return w.confide(ctx, name, in)
}

// fixed reports whether a variable is one that no task can override.
func (w *planner) fixed(name string) bool {
	_, extra := w.project.ExtraVars.Find(name)
	return extra
}
