package playbook

import (
	"iter"
	"slices"
	"strings"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/bridge"
	"github.com/drover-run/drover/runtime/internal/fqcn"
)

// Actions are those that a run can perform: the core's, and the plugins'.
type Actions interface {
	// Find takes a short name, an alias, or a name with its collection.
	Find(name string) (Spec, bool)
	Names() iter.Seq[string]
}

// A Spec is what the loader must know about an action.
type Spec struct {
	Name     string     // canonical
	Args     []string   // with their aliases
	Open     bool       // it takes other names too
	FreeForm string     // the argument that text outside any k=v goes to
	Command  bool       // that text is a command line, in which a=b is seldom an argument
	Modes    []string   // those of Args that are file modes
	Required [][]string // each argument that must be given, by all its names
	// PassesOver, if set, tells the arguments that Ansible accepts and makes no use of.
	PassesOver func(name string) bool
	// Check, if set, finds the bad values among arguments with known names.
	Check func(args value.Dict) error
	// Module is set for an action that is bridged. StandIn is as in [Action].
	Module  *bridge.Module
	StandIn func(args value.Dict) *bridge.Module
}

// The actions that the loader itself performs.
var imports = map[string]Spec{
	"import_tasks": {Name: "import_tasks", Args: []string{"file"}, FreeForm: "file"},
	"import_role": {Name: "import_role", FreeForm: "name", Args: []string{
		"name", "role", "tasks_from", "vars_from", "defaults_from", "handlers_from", "allow_duplicates", "public", "rolespec_validate",
	}},
}

// resolve finds the action that a task names, and makes sure that it can run. If
// only Ansible can run it, there is both a Spec and a fault.
func (b *builder) resolve(name string, pos problem.Pos, at place) (Spec, *problem.Problem) {
	spec, fault := b.find(name, pos, at)
	if where, rejected := b.rejection(name, spec); rejected {
		return Spec{Name: spec.Name}, problem.At(pos, "%s is in the module reject list at %s", name, where).Fix("use another action, or take it off that list")
	}
	if fault == nil && spec.Module != nil {
		if err := spec.Module.Check(); err != nil {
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

// find looks for the action that a name means at a place, in Ansible's order:
// the collections keyword, a library folder, then what is built in.
func (b *builder) find(name string, pos problem.Pos, at place) (Spec, *problem.Problem) {
	if spec, ok := imports[fqcn.Bare(name)]; ok {
		return spec, nil
	}
	missing := name
	for _, candidate := range fqcn.Candidates(name, at.collections) {
		spec, native := b.Actions.Find(fqcn.Bare(candidate))
		if native && (!strings.HasPrefix(candidate, "ansible.legacy.") || !b.Python.Own(candidate)) {
			return spec, nil
		}
		module, final, err := b.Python.Module(candidate)
		if err != nil {
			return Spec{}, &problem.Problem{Pos: pos, Cause: err}
		}
		if spec, native := b.Actions.Find(fqcn.Bare(final)); native && !b.Python.Own(candidate) {
			return spec, nil
		}
		if module != nil {
			// Its full name keeps a module of the project's apart from drover's own.
			return Spec{Name: strings.TrimPrefix(module.Name, "ansible.builtin."), Open: true, Module: module}, nil
		}
		if final != candidate && fqcn.Bare(final) != fqcn.Bare(candidate) {
			missing = final
		}
	}
	return Spec{}, b.unknownAction(missing, pos)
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
	if collection, _, ok := fqcn.Split(short); ok && b.Python.Collection(collection) == "" {
		return notInstalled(pos, "action", name, collection)
	}
	remedy := "check its spelling"
	if !b.Python.HasCore() {
		remedy += "; if it is one of Ansible's modules, install ansible-core here, which drover then runs it from"
	}
	return p.Fix("%s", remedy).
		Suggest(short[strings.LastIndexByte(short, '.')+1:], concat(b.Actions.Names(), slices.Values([]string{"import_tasks", "import_role"})))
}
