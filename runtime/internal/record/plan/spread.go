package plan

import (
	"path"
	"slices"
	"strings"

	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/base/event"
	"github.com/drover-run/drover/runtime/internal/base/outside"
	"github.com/drover-run/drover/runtime/internal/base/trait"
	"github.com/drover-run/drover/runtime/internal/record/plan/draft"
)

// spread tells what follows an item of the doubt that it leaves behind.
func (e *entry) spread(it *item, r event.Result) {
	t, d, doubt := e.track, &it.deed, e.doubt(it)
	unseen := doubt.Grade == outside.Unknown && r.Status == event.Skipped || d.blind
	switch {
	case e.has(trait.Includes):
		t.nests[e.site.Task] = doubt
	case e.ends() && unseen:
		t.rest = t.rest.Or(outside.Doubt{Grade: outside.Unknown, Why: "whether " + e.title() + " ends the play"})
	}
	switch bridged := d.kind == WillRun && e.site.Info.Bridged; {
	case e.has(trait.IncludesVars) && (unseen || e.includedPlanned(r.Values)):
		t.host.blur(maySetAny, e.title())
	case unseen && e.has(trait.Includes), bridged && strings.HasSuffix(e.site.Info.Action, "_facts"):
		t.host.blur(maySetNew, e.title())
	case unseen, bridged:
		t.host.blur(maySetSome, e.title())
	}
	if d.local {
		m, by := e.controller()
		m.Upset(by, draft.Upset{Reach: draft.Surroundings, By: "what " + e.title() + " does"}, nil)
	}
	e.upset(it, r.Status)
}

// includedPlanned reports whether the plan changes a file whose variables a result has.
func (e *entry) includedPlanned(values value.Dict) bool {
	m, by := e.controller()
	d := m.Begin(by, nil)
	return slices.ContainsFunc(texts(values.At("ansible_included_var_files")), func(name string) bool {
		return e.hidden(d, name, false).Grade > outside.Firm
	})
}

// upset tells the item's machine, if the draft does not have all that it does there.
func (e *entry) upset(it *item, status event.Status) {
	d := &it.deed
	maybe := e.doubt(it).Grade == outside.Unknown && d.changes != nil
	if d.machine == nil || d.kind == "" && !d.blind && !maybe {
		return
	}
	upset := draft.Upset{Reach: draft.Nothing, By: "what " + e.title() + " does"}
	var paths []string
	switch changes := status == event.Changed || e.has(trait.Includes); {
	case e.has(trait.Installs) && d.args.Len() > 0 && d.args.Delete("update_cache", "cache_valid_time").Len() == 0:
		// It only fetches the lists of packages.
	case changes && e.has(trait.Installs|trait.Includes):
		upset.Reach = draft.Contents
	case changes && maybe && !slices.ContainsFunc(d.changes, func(c draft.Change) bool { return c.What == Run && !c.Minor }):
		// Its draft has clouded the very paths.
	case changes, e.has(trait.Watches) && d.machine.Begin(d.actor, nil).Behind().Grade > outside.Firm: // it waits for what those cause
		upset.Reach, paths = draft.Surroundings, append(e.named(d.args), d.paths...)
	}
	d.machine.Upset(d.actor, upset, paths)
}

// ends reports whether the task is one that takes its host out of the play or the role.
func (e *entry) ends() bool {
	return e.has(trait.Steers) && strings.HasPrefix(value.Str(written(e.site.Task).At("action")), "end_")
}

// named returns the paths that a task's arguments may name. In a command, any word may be one.
func (e *entry) named(args value.Dict) (paths []string) {
	for name, v := range args.All() {
		switch text := value.Str(v); {
		case e.has(trait.TakesCommand) && (name == "cmd" || name == "argv"):
			for _, word := range draft.Words(text) {
				if dir, ok := args.At("chdir").(string); ok && !path.IsAbs(word) {
					word = path.Join(dir, word)
				}
				paths = append(paths, word)
			}
		case v == text && path.IsAbs(text) && name != "chdir" && name != "src":
			paths = append(paths, text)
		}
	}
	return paths
}
