package sdk

import (
	"slices"

	"github.com/drover-run/drover/sdk/abi"
)

// A Spec takes a plugin's declaration. The host checks and converts arguments by
// it before the plugin runs, so a field holds a valid value, the default, or
// zero. As in Ansible, an argument that is null counts as not given.
type Spec struct {
	declared *abi.Declaration // nil while binding
	args     abi.Dict         // those not bound yet
	others   *abi.Dict
}

// An Arg is one declared argument. Its methods refine it, and chain.
type Arg struct {
	declared *abi.Declaration
	index    int
	given    bool
}

// arg declares an argument, or takes its value.
func (s *Spec) arg(name, doc string, t, elements abi.Type) (Arg, any) {
	if s.declared != nil {
		s.declared.Args = append(s.declared.Args, abi.Arg{Name: name, Doc: doc, Type: t, Elements: elements})
		return Arg{declared: s.declared, index: len(s.declared.Args) - 1}, nil
	}
	for i, pair := range s.args {
		if key, _ := pair.Key.(string); key == name {
			s.args = slices.Delete(s.args, i, i+1)
			return Arg{given: true}, pair.Value
		}
	}
	return Arg{}, nil
}

func scalar[T any](s *Spec, p *T, name, doc string, t abi.Type) Arg {
	arg, v := s.arg(name, doc, t, "")
	if arg.given {
		*p, _ = v.(T)
	}
	return arg
}

func listOf[T any](s *Spec, p *[]T, name, doc string, elements abi.Type) Arg {
	arg, v := s.arg(name, doc, abi.TypeList, elements)
	if items, ok := v.([]any); ok {
		*p = make([]T, len(items))
		for i, item := range items {
			(*p)[i], _ = item.(T)
		}
	}
	return arg
}

// String declares text. Other values arrive as Python prints them.
func (s *Spec) String(p *string, name, doc string) Arg {
	return scalar(s, p, name, doc, abi.TypeString)
}

// Path declares a path on the target. It arrives with ~ and $NAME expanded.
func (s *Spec) Path(p *string, name, doc string) Arg { return scalar(s, p, name, doc, abi.TypePath) }

// Mode declares a file mode. It arrives as text; a number as its octal digits.
func (s *Spec) Mode(p *string, name, doc string) Arg { return scalar(s, p, name, doc, abi.TypeMode) }

// Bool declares a boolean, which may be written yes, on, 1 and so on.
func (s *Spec) Bool(p *bool, name, doc string) Arg { return scalar(s, p, name, doc, abi.TypeBool) }

// Int declares an integer.
func (s *Spec) Int(p *int, name, doc string) Arg { return scalar(s, p, name, doc, abi.TypeInt) }

// Float declares a number.
func (s *Spec) Float(p *float64, name, doc string) Arg {
	return scalar(s, p, name, doc, abi.TypeFloat)
}

// Dict declares a mapping, which may be written as JSON or as key=value text.
func (s *Spec) Dict(p *abi.Dict, name, doc string) Arg { return scalar(s, p, name, doc, abi.TypeDict) }

// Raw declares any value, unconverted.
func (s *Spec) Raw(p *any, name, doc string) Arg { return scalar(s, p, name, doc, abi.TypeRaw) }

// Secret declares text that stays on the host. See also [Arg.NoLog].
func (s *Spec) Secret(p *abi.Handle, name, doc string) Arg {
	return scalar(s, p, name, doc, abi.TypeSecret)
}

// List declares a list of any values. Text is split at commas.
func (s *Spec) List(p *[]any, name, doc string) Arg { return listOf(s, p, name, doc, abi.TypeRaw) }

// Strings declares a list of texts.
func (s *Spec) Strings(p *[]string, name, doc string) Arg {
	return listOf(s, p, name, doc, abi.TypeString)
}

// Paths declares a list of paths on the target.
func (s *Spec) Paths(p *[]string, name, doc string) Arg {
	return listOf(s, p, name, doc, abi.TypePath)
}

// Ints declares a list of integers.
func (s *Spec) Ints(p *[]int, name, doc string) Arg { return listOf(s, p, name, doc, abi.TypeInt) }

// A File is an argument that names something on the controller. The host looks
// for it only when an operation uses Handle, so an action with a remote_src
// argument can take Name as a path on the target instead.
type File struct {
	Name   string // as the task gave it
	Handle abi.Handle
}

// Content returns the file's content, for an operation.
func (f File) Content() abi.Content { return abi.Content{Handle: f.Handle} }

func (s *Spec) file(p *File, name, doc string, t abi.Type) Arg {
	var d abi.Dict
	arg := scalar(s, &d, name, doc, t)
	p.Name, _ = d.At("name").(string)
	p.Handle, _ = d.At("handle").(abi.Handle)
	return arg
}

// File declares a file or folder on the task's search path, under files/.
func (s *Spec) File(p *File, name, doc string) Arg { return s.file(p, name, doc, abi.TypeFile) }

// Template declares a file under templates/, for [abi.Render].
func (s *Spec) Template(p *File, name, doc string) Arg { return s.file(p, name, doc, abi.TypeTemplate) }

// Script declares a command line whose first word is a file as in [Spec.File].
func (s *Spec) Script(p *File, name, doc string) Arg { return s.file(p, name, doc, abi.TypeScript) }

// Destination declares a path on the controller for [abi.Fetch] to write.
func (s *Spec) Destination(p *File, name, doc string) Arg {
	return s.file(p, name, doc, abi.TypeDestination)
}

// An Optional tells an argument that was not given from one that is zero.
type Optional[T any] struct {
	Value T
	Set   bool
}

// Opt declares an optional argument by one of Spec's methods:
//
//	sdk.Opt(s.Bool, &a.enabled, "enabled", "Whether it starts at boot.")
func Opt[T any](declare func(p *T, name, doc string) Arg, p *Optional[T], name, doc string) Arg {
	arg := declare(&p.Value, name, doc)
	p.Set = arg.given
	return arg
}

// Refuse declares arguments that the plugin knows of but does not support. A task
// that gives one fails with the reason.
func (s *Spec) Refuse(reason string, names ...string) {
	if s.declared != nil {
		for _, name := range names {
			s.declared.Args = append(s.declared.Args, abi.Arg{Name: name, Type: abi.TypeRaw, Refused: reason})
		}
	}
}

// Others accepts arguments that are not declared, and puts them in p.
func (s *Spec) Others(p *abi.Dict) {
	s.others = p
	s.describe(func(d *abi.Declaration) { d.Open = true })
}

func (s *Spec) describe(change func(*abi.Declaration)) {
	if s.declared != nil {
		change(s.declared)
	}
}

// Doc says what the plugin does. Its first sentence is the summary.
func (s *Spec) Doc(text string) { s.describe(func(d *abi.Declaration) { d.Doc = text }) }

// Returns documents a key of the action's result.
func (s *Spec) Returns(name, doc string) { s.returns(abi.Return{Name: name, Doc: doc}) }

// ReturnsSecret documents a key of the action's result that holds a secret. Later tasks can
// use its value, but every text in it is masked in all output for the rest of the run.
func (s *Spec) ReturnsSecret(name, doc string) {
	s.returns(abi.Return{Name: name, Doc: doc, Secret: true})
}

func (s *Spec) returns(r abi.Return) {
	s.describe(func(d *abi.Declaration) { d.Returns = append(d.Returns, r) })
}

// CheckMode says that the action honours [Host.Check]. Others are skipped then.
func (s *Spec) CheckMode() { s.describe(func(d *abi.Declaration) { d.CheckMode = true }) }

// Sliceable says that the strategy means the same when each slice of a fleet runs
// its own. One that limits or gates a rollout does not, and is refused under --slice.
func (s *Spec) Sliceable() { s.describe(func(d *abi.Declaration) { d.Sliceable = true }) }

// Lockstep says that the strategy has all hosts end a step before any begins a later one.
func (s *Spec) Lockstep() { s.describe(func(d *abi.Declaration) { d.Lockstep = true }) }

// Vets has the strategy called with no hosts before the run's first play, so that a
// fault in its options ends the run before any host is touched. Options that are
// templates are left out of that call.
func (s *Spec) Vets() { s.describe(func(d *abi.Declaration) { d.Vets = true }) }

// WindsUp keeps the strategy going when the play halts its batch, so that it can still
// run handlers. See [Rollout.Halted].
func (s *Spec) WindsUp() { s.describe(func(d *abi.Declaration) { d.WindsUp = true }) }

// Needs says which grants the plugin cannot start without. They take the place of
// those given to [Needs], even if there are none. See also [Arg.Grant].
func (s *Spec) Needs(grants abi.Grants) { s.describe(func(d *abi.Declaration) { d.Needs = &grants }) }

// Reconnects says that the action expects to lose its target, and wants
// [abi.ErrUnreachable] from its operations. Other actions end at that point.
func (s *Spec) Reconnects() { s.describe(func(d *abi.Declaration) { d.Reconnects = true }) }

// Platform says which targets an action can act on, or a connection reaches.
// Without it that is [abi.POSIX].
func (s *Spec) Platform(p abi.Platform) { s.describe(func(d *abi.Declaration) { d.Platform = p }) }

func (s *Spec) rule(r abi.Rule) {
	s.describe(func(d *abi.Declaration) { d.Rules = append(d.Rules, r) })
}

// Exclusive allows at most one of the named arguments.
func (s *Spec) Exclusive(names ...string) { s.rule(abi.Rule{Kind: abi.Exclusive, Args: names}) }

// Together demands all of the named arguments, or none.
func (s *Spec) Together(names ...string) { s.rule(abi.Rule{Kind: abi.Together, Args: names}) }

// OneOf demands at least one of the named arguments.
func (s *Spec) OneOf(names ...string) { s.rule(abi.Rule{Kind: abi.OneOf, Args: names}) }

// RequiredIf demands the named arguments when arg equals value, or, if value is
// nil, when arg is given at all.
func (s *Spec) RequiredIf(arg string, value any, names ...string) {
	s.rule(abi.Rule{Kind: abi.Requires, If: arg, Is: value, Args: names})
}

func (a Arg) refine(change func(*abi.Arg)) Arg {
	if a.declared != nil {
		change(&a.declared.Args[a.index])
	}
	return a
}

// Required makes the argument one that must be given.
func (a Arg) Required() Arg { return a.refine(func(d *abi.Arg) { d.Required = true }) }

// Default is the argument's value when it is not given.
func (a Arg) Default(v any) Arg { return a.refine(func(d *abi.Arg) { d.Default = v }) }

// Aliases are other names for the argument.
func (a Arg) Aliases(names ...string) Arg {
	return a.refine(func(d *abi.Arg) { d.Aliases = slices.Clone(names) })
}

// Choices are the only values allowed, or for a list the only items.
func (a Arg) Choices(values ...any) Arg {
	return a.refine(func(d *abi.Arg) { d.Choices = slices.Clone(values) })
}

// NoLog has the host mask the argument's text wherever the result repeats it.
func (a Arg) NoLog() Arg { return a.refine(func(d *abi.Arg) { d.NoLog = true }) }

// Grant says that the argument's text is something that the plugin must be granted
// before it starts. The key is variables, facts, programs, secrets, paths, or for a URL http.
func (a Arg) Grant(key string) Arg { return a.refine(func(d *abi.Arg) { d.Grant = key }) }

// From names the host variables that feed a connection's argument. A prefix and *
// feeds a list with the names of those so begun that feed no other argument.
func (a Arg) From(variables ...string) Arg {
	return a.refine(func(d *abi.Arg) { d.Variables = slices.Clone(variables) })
}

// FreeForm gives the argument a task's free-form text, as in "command: ls -l".
func (a Arg) FreeForm() Arg {
	return a.refine(func(d *abi.Arg) { a.declared.FreeForm = d.Name })
}
