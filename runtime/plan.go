package runtime

import (
	"context"
	"encoding/json"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/runtime/internal/base/config"
	"github.com/drover-run/drover/runtime/internal/load/playbook"
	"github.com/drover-run/drover/runtime/internal/load/source"
	"github.com/drover-run/drover/runtime/internal/project"
	"github.com/drover-run/drover/runtime/internal/record/plan"
	"github.com/drover-run/drover/runtime/internal/run/engine"
)

// ExitChanges is the exit code of a plan in which something would change.
const ExitChanges = 3

// A Plan is what a request would change, and all that [Project.Apply] needs to hold a run to it.
type Plan struct{ made *plan.Plan }

// A Review is what a plan shows. It has Steps, and the methods Totals and Drifted.
type Review = plan.Review

// Plan finds out what Run would change, and changes nothing. The exit code is 0 if nothing
// would, [ExitChanges] if something would or may, and otherwise as Run's. If hosts failed,
// there is a plan to read, but not to apply.
func (p *Project) Plan(ctx context.Context) (made *Plan, exitCode int, err error) {
	if p.request.AdHoc != nil || p.request.Step {
		return nil, problem.ExitUsage, problem.Exit(problem.ExitUsage, problem.New("a request with AdHoc or Step cannot be planned").Fix("leave that out"))
	}
	planning := *p
	planning.request.Check = true // for the plugins that load the project
	exitCode, err = planning.play(ctx, nil, func(loaded *project.Project, books []*playbook.Playbook, o engine.Options) (int, error) {
		if err := loaded.StartVarsPlugins(); err != nil {
			return problem.ExitSettings, err
		}
		planning.request.Check = false // so that it shares a run's hints
		var save func()
		o.Ahead, save = planning.readAhead(loaded)
		defer save()
		found, code, err := plan.Make(ctx, loaded, books, o, typedVars(loaded))
		if err != nil {
			return code, err
		}
		held, _ := found.Typed()
		found.Request, err = json.Marshal(planning.request.portable(held))
		if made = (&Plan{found}); code == 0 && found.Drifted(p.request.IgnoreCommands) != nil {
			code = ExitChanges
		}
		return code, err
	})
	if made == nil && err == nil {
		return nil, problem.ExitError, problem.New("there is nothing to plan").Fix("name a playbook")
	}
	return made, exitCode, err
}

// portable returns what a plan keeps of a request: no secret, no consent, and paths from the
// current folder. Held are the values that it may have of the variables that no file holds.
func (r Request) portable(held map[string]json.RawMessage) Request {
	here, _ := os.Getwd()
	relative := func(paths []string) []string {
		paths = slices.Clone(paths)
		for i, path := range paths {
			if rel, err := filepath.Rel(here, path); err == nil && filepath.IsLocal(rel) {
				paths[i] = rel
			}
		}
		return paths
	}
	kept := Request{
		Version: 1, Playbooks: relative(r.Playbooks), Plugins: relative(r.Plugins), Settings: map[string][]string{}, AsAnsible: r.AsAnsible,
		Limit: r.Limit, StartAtTask: r.StartAtTask, FlushCache: r.FlushCache, Slice: r.Slice, SliceAnyway: r.SliceAnyway, Hosts: r.Hosts,
		MaxForks: r.MaxForks, Transient: r.Transient, NoJournal: r.NoJournal,
	}
	for name, values := range r.Settings {
		if _, secret := config.Lookup(name); !secret && name != "show_secrets" && name != "verbosity" {
			kept.Settings[name] = relative(values)
		}
	}
	for _, option := range r.ExtraVars {
		if path, isFile := strings.CutPrefix(strings.TrimSpace(option), "@"); isFile && source.Lasting(playbook.Path(path)) {
			kept.ExtraVars = append(kept.ExtraVars, "@"+relative([]string{path})[0])
		}
	}
	kept.Vars = maps.Clone(r.Vars)
	maps.DeleteFunc(kept.Vars, func(name string, _ json.RawMessage) bool { return held[name] == nil })
	if maps.DeleteFunc(held, func(name string, _ json.RawMessage) bool { return kept.Vars[name] != nil }); len(held) > 0 {
		typed, _ := json.Marshal(held) // each is JSON already
		kept.ExtraVars = append(kept.ExtraVars, string(typed))
	}
	return kept
}

// Review returns what the plan shows.
func (p *Plan) Review() *Review { return &p.made.Review }

// Request returns what was planned, without the variables that [Plan.Needs] names.
func (p *Plan) Request() (r Request) {
	_ = json.Unmarshal(p.made.Request, &r) // this package wrote it
	return r
}

// Needs names the variables that must be given again, since the plan does not hold their values.
func (p *Plan) Needs() []string {
	_, needs := p.made.Typed()
	return needs
}

// Save writes the plan's file.
func (p *Plan) Save(w io.Writer) error { return p.made.Save(w) }

// ErrNoPlan is the error for a file that does not begin as a plan does.
var ErrNoPlan = plan.ErrNoPlan

// ReadPlan reads what [Plan.Save] wrote, and refuses a file that is damaged or edited.
func ReadPlan(r io.Reader) (*Plan, error) {
	made, err := plan.Read(r)
	if err != nil {
		return nil, err
	}
	return &Plan{made}, nil
}

// MergeReviews folds the reviews of a run's slices into one, which has no ID.
func MergeReviews(reviews ...*Review) *Review { return plan.Merge(reviews...) }
