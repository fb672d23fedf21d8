// Package check finds what would stop a run, without touching a host or running a
// lookup. Call [Playbooks].
//
// An error is a fault that ends a run which reaches it. A warning is one that a
// host's variables, an earlier task or the playbook's own handling may make up for.
package check

import (
	"context"
	"errors"

	"github.com/drover-run/drover/runtime/internal/lang"
	"github.com/drover-run/drover/runtime/internal/load/playbook"
	"github.com/drover-run/drover/runtime/internal/load/vars"
	"github.com/drover-run/drover/runtime/internal/project"
)

// Playbooks checks playbooks, and all that they bring in, and adds the errors
// that were found in the settings. The project's loader is of no use for a run afterwards.
// Vet gives the faults that strategies find in a playbook, and is asked only while there is no other error.
func Playbooks(ctx context.Context, p *project.Project, paths []string, found []error, vet func(*playbook.Playbook) []error) (*Report, error) {
	c := newChecker(ctx, p)
	p.Loader.Survey = func(err error) { c.add(c.loading, err) }
	p.Loader.Warn = func(text string) { c.add(Warning, errors.New(text)) }
	for _, err := range found {
		c.add(Error, err)
	}
	c.define(p.ExtraVars...)
	for _, path := range paths {
		c.loading = Error
		book, err := p.Loader.Playbook(ctx, path)
		if err != nil {
			c.add(Error, err)
			p.NoteUnpinned([]string{path})
			continue
		}
		for _, play := range book.Plays {
			c.play(play)
		}
		if (&Report{Findings: c.findings.sorted()}).Count(Error) == 0 {
			for _, err := range vet(book) {
				c.add(Error, err)
			}
		}
	}
	for _, err := range p.SurveyPython() {
		c.add(Error, err)
	}
	c.undefined()
	return &Report{Findings: c.findings.sorted(), Tasks: c.tally}, ctx.Err()
}

type checker struct {
	*project.Project
	findings findings
	variables
	ctx        context.Context
	tally      Tally
	errorsSeen int // with the repeated ones, each of which keeps a task from running
	// loading is how much the faults matter that the loader is finding now.
	loading Severity
	// visit checks a task, and wants picks the faults that are kept.
	visit func(*playbook.Task, place)
	wants func(error) bool

	surveys map[*lang.Template]*lang.Survey
	done    map[string]bool
	visited map[roleVisit]bool
	broken  map[string]bool // template files that hold an error
	written map[string]bool // the names of files and folders that tasks so far may create
}

func newChecker(ctx context.Context, p *project.Project) *checker {
	c := &checker{
		Project: p, ctx: ctx, loading: Error,
		findings: findings{}, variables: newVariables(),
		surveys: map[*lang.Template]*lang.Survey{}, visited: map[roleVisit]bool{}, done: map[string]bool{}, broken: map[string]bool{}, written: map[string]bool{},
	}
	c.visit, c.wants = c.task, func(error) bool { return true }
	return c
}

// A roleVisit is a role's block, which many paths may lead to, and how it is judged there.
type roleVisit struct {
	block    *playbook.Task
	severity Severity
	defaults bool
}

func (c *checker) add(severity Severity, err error) {
	if !c.wants(err) {
		return
	}
	if severity == Error {
		c.errorsSeen++
	}
	c.findings.add(severity, err)
}

// once reports whether this is the first time that it is given a key.
func (c *checker) once(key string) bool {
	first := !c.done[key]
	c.done[key] = true
	return first
}

// A place is what surrounds a task.
type place struct {
	*play
	roles    []*playbook.Role // from the outermost
	vars     vars.Stack
	handlers bool
	defaults bool // module_defaults may add arguments
	// severity is Warning where a failure is handled, or where it is a guess that
	// any host gets here.
	severity Severity
}

func (at place) role() *playbook.Role {
	if len(at.roles) == 0 {
		return nil
	}
	return at.roles[len(at.roles)-1]
}

func (at place) context() playbook.Context {
	return playbook.Context{Play: at.Play, Role: at.role(), Handlers: at.handlers, Vars: at.vars}
}
