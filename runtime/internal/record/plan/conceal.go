package plan

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/base/secret"
	"github.com/drover-run/drover/runtime/internal/base/trait"
	"github.com/drover-run/drover/runtime/internal/lang"
	"github.com/drover-run/drover/runtime/internal/load/vars"
	"github.com/drover-run/drover/runtime/internal/record/plan/draft"
)

// This file follows secrets through the tasks of a plan, so that what is made from one is not shown.

// confided is what the tasks that handle secrets have had to do with.
type confided struct {
	paths   map[located]string   // on targets, each with the reason to show no diff of it
	names   map[string]bool      // of the variables that tasks with no_log read
	places  map[problem.Pos]bool // of those variables, and of those tasks
	sources map[string]depth     // the project's files that tasks asked for
}

type located struct{ address, path string }

// confide notes where a task with no_log gets its variables. A variable with a secret's name
// counts as one, since a mask would miss it if it is short, or has been encoded.
func (w *planner) confide(ctx context.Context, name string, in *vars.Scope) (isSecret bool) {
	named, known := w.secretNames.Load(name)
	if !known {
		named, _ = w.secretNames.LoadOrStore(name, namesSecret.MatchString(name))
	}
	if named == false && !secret.Hidden(ctx) {
		return false
	}
	v, set := in.Find(name)
	if set && secret.Hidden(ctx) {
		w.locked(func() { w.confided.names[name], w.confided.places[v.Pos] = true, true })
	}
	plain := lang.Plain(v.Value)
	_, isSwitch := value.Bool(plain)
	return named == true && plain != nil && plain != "" && !isSwitch
}

// conceal follows an action's rehearsal. What it read may make its files and its result as secret as its arguments can.
func (t *attempt) conceal(ctx context.Context, d *draft.Draft) {
	w, deed := t.track.w, &t.it.deed
	switch {
	case secret.Touched(ctx) || secret.Hidden(ctx):
		w.withhold(deed.address, d.Account, "it holds a secret")
		deed.derived = t.derived(d.Changes)
		return
	case t.act.Undiffed:
		w.withhold(deed.address, d.Account, "a task has diff: false")
		return
	}
	passesOn := t.has(trait.Watches) && t.act.Registers
	sources := slices.DeleteFunc(slices.Clone(d.Sources), func(path string) bool {
		return slices.ContainsFunc(d.Changes, func(c draft.Change) bool { return c.Path == path })
	})
	written := slices.DeleteFunc(slices.Clone(d.Changes), func(c draft.Change) bool { return c.What != Create && c.What != Edit })
	if !passesOn && len(written) == 0 {
		return
	}
	var withheld bool
	w.locked(func() {
		withheld = slices.ContainsFunc(sources, func(path string) bool { return w.confided.paths[located{deed.address, path}] != "" })
	})
	if !withheld && !d.AnyPrivate(ctx, sources) {
		return
	}
	w.withhold(deed.address, draft.Account{Changes: written}, "it is made from a private file")
	if passesOn {
		secret.Touch(ctx)
	}
}

// derived returns the parts of the changes' paths, owners and commands that come from an
// argument which is made from a secret, or nil. An encoding gets those past the mask.
func (t *attempt) derived(changes []draft.Change) (found *secret.Set) {
	var shown strings.Builder
	for _, c := range changes {
		fmt.Fprintln(&shown, c.Path, c.From, c.To)
	}
	asWritten := written(t.site.Task)
	for name, v := range t.act.Task.Args.All() {
		text := strings.Join(texts(v), " ")
		parts := slices.Concat(
			strings.FieldsFunc(text, func(r rune) bool { return r == '/' || unicode.IsSpace(r) }),
			strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }))
		literal := value.Str(asWritten.At(name))
		parts = slices.DeleteFunc(parts, func(part string) bool {
			return !strings.Contains(shown.String(), part) || strings.Contains(literal, part)
		})
		if len(parts) == 0 || name == "content" || !t.act.Secret(value.Str(name)) {
			continue
		}
		found = cmp.Or(found, new(secret.Set))
		for _, part := range parts {
			found.Add(part)
		}
	}
	return found
}

// name masks a path, an owner or the like among a finding's changes.
func (w *planner) name(f *finding, text string) string { return w.mask.name(f.derived.Text(text)) }

// withhold keeps the text of an action's files out of the plan, whichever task changes them.
func (w *planner) withhold(address string, d draft.Account, why string) {
	w.locked(func() {
		for _, path := range d.Paths {
			w.confided.paths[located{address, path}] = why
		}
		for _, c := range d.Changes {
			w.confided.paths[located{address, c.Path}] = why
		}
	})
}
