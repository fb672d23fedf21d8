package check

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"sync"

	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/action/bridge"
	"github.com/drover-run/drover/runtime/internal/action/registry"
	"github.com/drover-run/drover/runtime/internal/base/trait"
	"github.com/drover-run/drover/runtime/internal/lang"
	"github.com/drover-run/drover/runtime/internal/load/playbook"
	"github.com/drover-run/drover/runtime/internal/load/vars"
	"github.com/drover-run/drover/runtime/internal/project"
)

// IncludedPlugins looks, before a run, for Python plugins that cannot run in the files and roles that
// its tasks would include. It returns those that the run is sure to meet, and warns of the others.
// Every other fault of an included file is left for the host that gets there.
func IncludedPlugins(ctx context.Context, p *project.Project, books []*playbook.Playbook) error {
	ahead := &project.Project{Settings: p.Settings, Lang: p.Lang, Reader: p.Reader, ExtraVars: p.ExtraVars, Loader: playbook.NewLoader(p.Loader.Options)}
	ahead.Loader.Warn, ahead.Loader.Installed = func(string) {}, p.Python // so that no role's vars plugins take part yet
	f := &foresight{checker: newChecker(ctx, ahead), functions: p.Functions}
	f.visit, f.wants = f.task, func(err error) bool {
		_, is := errors.AsType[bridge.Unrunnable](err)
		return is
	}
	p.Functions.Tentatively(func() {
		for _, book := range books {
			for _, written := range book.Plays {
				f.play(written)
			}
		}
	})
	var certain playbook.Problems
	for _, finding := range f.findings.sorted() {
		if finding.Severity == Error {
			certain = append(certain, finding.problem(""))
		} else {
			p.Loader.Warn("a host that gets here will fail: " + finding.problem("").Error())
		}
	}
	if certain == nil {
		return nil
	}
	return certain
}

// A foresight is a checker that follows includes, and looks only at the plugins that they name.
// It compiles no template, since that would settle which filters it calls.
type foresight struct {
	*checker
	functions *bridge.Functions
	depth     int  // of includes
	mayEnd    bool // an earlier task may have taken hosts out of the play
}

func (f *foresight) play(written *playbook.Play) {
	at := place{play: &play{Play: written, entered: map[string]bool{}}, vars: vars.Stack{}.With(written.Vars), severity: Error}
	picked := f.Loader.Partial || len(f.Settings.SkipTags) > 0 || slices.ContainsFunc(f.Settings.Tags, func(tag string) bool { return tag != "all" })
	if picked || avoidable(&written.Keywords) || !f.Loader.HasHosts(written) {
		at.severity = Warning
	}
	f.mayEnd = false
	f.tasks(slices.Concat(written.PreTasks, written.Tasks, written.PostTasks), at)
	at.handlers, at.severity = true, Warning
	f.tasks(written.Handlers, at)
}

// avoidable reports whether keywords may skip a task, or excuse its failure.
func avoidable(k *playbook.Keywords) bool {
	return len(k.When) > 0 || mayHold(k.IgnoreErrors) || slices.ContainsFunc(k.Tags, func(tag any) bool { return tag == "never" || !lang.Constant(tag) })
}

func (f *foresight) task(t *playbook.Task, at place) {
	if f.mayEnd || at.handlers || t.Loop != nil || avoidable(&t.Keywords) || t.Block != nil && len(t.Block.Rescue) > 0 {
		at.severity = Warning
	}
	at, first := f.descend(t, at)
	switch {
	case !first:
	case t.Block != nil:
		f.templates(at, t.Values()...)
		f.tasks(slices.Concat(t.Block.Body, t.Block.Rescue, t.Block.Always), at)
	case t.Action != nil:
		f.templates(at, slices.Concat(t.Values(), t.Action.Args)...)
		f.action(t, at)
	}
}

func (f *foresight) action(t *playbook.Task, at place) {
	switch action, traits := t.Action, registry.TraitsOf(t.Action.Name); {
	case action.Late != nil && f.depth > 0: // which is how the loader leaves an action that it refuses
		if name, written := action.Late.Name.(string); written {
			if _, err := action.Late.Resolve(f.ctx, name); err != nil {
				f.add(at.severity, err)
			}
		}
	case traits.Has(trait.Steers):
		f.mayEnd = true
	case traits.Has(trait.IncludesTasks | trait.IncludesRole):
		var args value.Dict
		for _, part := range action.Args {
			written, _ := lang.Parts(part).(value.Dict)
			args = args.Merge(written)
		}
		known := true
		lang.EachTemplate(lang.Dict(args), func(name *lang.Template) {
			known, at.severity = known && !mentions().MatchString(name.Source()), Warning
		})
		if f.depth++; known {
			f.include(t, args, at)
		}
		f.depth--
		f.mayEnd = f.mayEnd || at.severity == Warning && !lang.Constant(lang.Dict(args))
	}
}

// mentions finds what may be the name of a filter, a test or a lookup, in the order of functionKinds.
var (
	mentions = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`\|\s*([\w.]+)|\bis\s+(?:not\s+)?([\w.]+)|\b(?:lookup|query|q)\(\s*['"]([\w.]+)`)
	})
	functionKinds = [...]lang.Kind{lang.Filter, lang.Test, lang.Lookup}
)

// templates surveys those in an included task that seem to name a function which is not drover's own.
func (f *foresight) templates(at place, values ...any) {
	if f.depth == 0 { // the loader has seen to it
		return
	}
	for _, v := range values {
		if lang.Constant(v) {
			continue
		}
		lang.EachTemplate(v, func(t *lang.Template) {
			if slices.ContainsFunc(mentions().FindAllStringSubmatch(t.Source(), -1), f.mayBePython) {
				for _, err := range t.Survey().Faults {
					f.add(at.severity, err)
				}
			}
		})
	}
}

func (f *foresight) mayBePython(mention []string) bool {
	i := slices.IndexFunc(mention[1:], func(name string) bool { return name != "" })
	_, native := f.functions.FindNative(functionKinds[i], mention[1+i])
	return !native
}
