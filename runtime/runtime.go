// Package runtime runs playbooks from a Go program. The drover command and the cluster
// are built on it, and docs/embedding.md is its manual.
//
// [Run] is the short way in. For a journal, resuming, checking or questions, give [Open] a
// [Request] and a [Caller], and use the [Project]. Either way, events tell what happens.
//
// A run reads drover.toml, ansible.cfg and the environment like the command, from the
// current folder, and prints nothing. Later releases may add options, events and fields.
package runtime

import (
	"context"
	"errors"
	"runtime/debug"
	"slices"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/vault"
	"github.com/drover-run/drover/runtime/internal/base/capacity"
	"github.com/drover-run/drover/runtime/internal/base/config"
	"github.com/drover-run/drover/runtime/internal/load/playbook"
	"github.com/drover-run/drover/runtime/internal/project"
	"github.com/drover-run/drover/runtime/internal/project/check"
	"github.com/drover-run/drover/runtime/internal/record/plan"
	"github.com/drover-run/drover/runtime/internal/run/engine"
)

// A Project is the current folder's, with a request to carry out there. Each method reads
// the inventory and the playbooks afresh, and leaves nothing open.
type Project struct {
	request  Request
	caller   Caller
	settings *config.Settings
	plan     *plan.Plan // that is being applied
}

// Open reads the settings. [ExitCode] gives the code for its error.
func Open(r Request, c Caller) (*Project, error) {
	p := &Project{request: r, caller: c.complete()}
	if err := p.configure(); err != nil {
		return nil, err
	}
	for _, text := range p.settings.Warnings {
		p.caller.warn(text)
	}
	return p, nil
}

// configure loads the settings for p's request.
func (p *Project) configure() (err error) {
	r := &p.request
	if err := r.Validate(); err != nil {
		return problem.Exit(problem.ExitUsage, err)
	}
	if p.settings, err = config.Given(r.Settings).Load(r.AsAnsible); err != nil {
		return err
	}
	return r.checkJournal(p.settings)
}

// use reads the passwords, variables and inventory, and calls work with them. The error
// is masked, and has its exit code.
func (p *Project) use(ctx context.Context, o project.Options, work func(*project.Project) error) (err error) {
	r, c := &p.request, p.caller
	o.Playbooks, o.ExtraVars, o.Plugins, o.Transient, o.Check = r.Playbooks, r.ExtraVars, r.Plugins, r.Transient, r.Check
	o.Secrets, o.Prompter, o.Log, o.Stderr = c.Secrets, c.Passwords, c.Log, c.Stderr
	if o.Data, err = r.data(); err != nil {
		return err
	}
	loaded, err := project.Open(ctx, p.settings, o)
	if err != nil {
		return err
	}
	defer loaded.Close()
	if c.Loaded != nil {
		err = c.Loaded(Loaded{*r, len(loaded.Inventory.Hosts()), Mask{loaded.Reader.Secrets()}})
	}
	if err == nil {
		err = work(loaded)
	}
	if err == nil {
		return nil
	}
	code := ExitCode(err)
	if ending, ok := err.(problem.Ending); ok { //nolint:errorlint // what wraps one has more to say
		err = ending.Err
	}
	return problem.Exit(code, loaded.Mask().Error(err))
}

// A Report is what [Project.Check] found: Findings, each with a Severity, File, Line,
// Message and Fix, and a count of Tasks. Its ExitCode is that of "drover check".
type Report = check.Report

// Check finds what would stop a run of the playbooks, and touches no host.
func (p *Project) Check(ctx context.Context) (report *Report, err error) {
	var found []error
	err = p.use(ctx, project.Options{Survey: func(err error) { found = append(found, err) }}, func(loaded *project.Project) (err error) {
		vet := func(book *playbook.Playbook) []error { return engine.Vet(ctx, loaded, book) }
		report, err = check.Playbooks(ctx, loaded, p.request.Playbooks, found, vet)
		return err
	})
	return report, err
}

// Hosts returns the sorted names of the inventory's hosts, within Limit and before any
// slicing. It reads no playbook, and reaches no host.
func (p *Project) Hosts(ctx context.Context) (names []string, err error) {
	err = p.use(ctx, project.Options{}, func(loaded *project.Project) error {
		if err := loaded.Inventory.Limit(p.request.Limit); err != nil {
			return err
		}
		hosts, err := loaded.Inventory.Match("all")
		names = make([]string, len(hosts)) // even none are a list for Request.Hosts
		for i, h := range hosts {
			names[i] = h.Name
		}
		return err
	})
	slices.Sort(names)
	return names, err
}

// ExitCode returns the command's exit code for an error of this package, and 0 for nil.
func ExitCode(err error) int {
	ending, coded := errors.AsType[problem.Ending](err)
	problems, unparsable := errors.AsType[playbook.Problems](err)
	switch {
	case err == nil:
		return 0
	case errors.Is(err, context.Canceled):
		return problem.ExitInterrupted
	case coded:
		return ending.Code
	case unparsable && !problems.Missing() && !errors.Is(problems[0], vault.ErrLocked):
		return problem.ExitUnparsable
	}
	return problem.ExitError
}

// Capacity returns how many hosts this machine can drive at once, as "drover
// capacity" prints it.
func Capacity() int { return capacity.This().Hosts() }

// Version returns the Git tag or commit of drover that Go stamped into the program.
func Version() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, module := range append([]*debug.Module{&info.Main}, info.Deps...) {
			if module.Path == "github.com/drover-run/drover" && module.Version != "" {
				return module.Version
			}
		}
	}
	return "(devel)"
}
