package playbook

import (
	"errors"
	"fmt"
	"iter"
	"strings"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/base/fqcn"
	"github.com/drover-run/drover/runtime/internal/base/trait"
)

// Actions are those that a run can perform.
type Actions interface {
	// Resolve finds what a name means under a collections keyword. If that is
	// nothing, the error is an [UnknownAction].
	Resolve(name string, collections []string) (Spec, error)
	// Has and Names leave out Ansible's modules.
	Has(name string) bool
	Names() iter.Seq[string]
}

// An UnknownAction is a name that no action has. After a redirect, it is the one led to.
type UnknownAction struct{ Name string }

func (u UnknownAction) Error() string { return fmt.Sprintf("there is no action %q", u.Name) }

// A Spec is what the loader must know about an action.
type Spec struct {
	Name     string // canonical
	Traits   trait.Set
	Args     []string   // with their aliases
	Open     bool       // it takes other names too
	FreeForm string     // the argument that text outside any k=v goes to
	Command  bool       // that text is a command line, in which a=b is seldom an argument
	Modes    []string   // those of Args that are file modes
	Required [][]string // each argument that must be given, by all its names
	// Expression names an argument that is one, and Conditions one that is like when.
	Expression, Conditions string
	// PassesOver, if set, tells the arguments that Ansible accepts and makes no use of.
	PassesOver func(name string) bool
	// Check, if set, finds the bad values among arguments with known names.
	Check func(args value.Dict) error
	// Module is set for an action that is bridged, and Refusal then says why it cannot run.
	Module  *Module
	Refusal func() error
	// StandIn is as in [Action].
	StandIn func(args value.Dict) *Module
}

// resolve finds the action that a task names, and makes sure that it can run. If
// only Ansible can run it, there is both a Spec and a fault.
func (b *builder) resolve(name string, pos problem.Pos, at place) (Spec, *problem.Problem) {
	spec, fault := b.find(name, pos, at)
	if where, rejected := b.rejection(name, spec); rejected {
		return Spec{Name: spec.Name}, problem.At(pos, "%s is in the module reject list at %s", name, where).Fix("use another action, or take it off that list")
	}
	if fault == nil && spec.Module != nil {
		if err := spec.Refusal(); err != nil {
			fault = &problem.Problem{Pos: pos, Cause: err}
		}
	}
	return spec, fault
}

// rejection returns where the module reject list names an action.
func (b *builder) rejection(name string, spec Spec) (problem.Pos, bool) {
	for listed, where := range b.Rejected {
		if listed = fqcn.Bare(listed); listed == fqcn.Bare(name) || listed == fqcn.Bare(spec.Name) {
			return where, true
		}
	}
	return problem.Pos{}, false
}

// find looks for the action that a name means at a place.
func (b *builder) find(name string, pos problem.Pos, at place) (Spec, *problem.Problem) {
	spec, err := b.Actions.Resolve(name, at.collections)
	if unknown, ok := errors.AsType[UnknownAction](err); ok {
		return Spec{}, b.unknownAction(unknown.Name, pos)
	} else if err != nil {
		return Spec{}, &problem.Problem{Pos: pos, Cause: err}
	}
	return spec, nil
}

func (b *builder) unknownAction(name string, pos problem.Pos) *problem.Problem {
	p := problem.At(pos, "there is no action %q", name)
	short := fqcn.Bare(name)
	switch short {
	case "include":
		return p.Fix("use include_tasks or import_tasks")
	case "import_playbook":
		return p.Fix("import_playbook goes beside the plays, not among the tasks")
	}
	if collection, _, ok := fqcn.Split(short); ok && b.Installed.Collection(collection) == "" {
		return notInstalled(pos, "action", name, collection)
	}
	remedy := "check its spelling"
	if !b.Installed.HasCore() {
		remedy += "; if it is one of Ansible's modules, install ansible-core here, which drover then runs it from"
	}
	return p.Fix("%s", remedy).
		Suggest(short[strings.LastIndexByte(short, '.')+1:], b.Actions.Names())
}
