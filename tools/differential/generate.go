package differential

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"maps"
	"slices"
)

// A Declaration is what "drover doc --json" says of an action.
type Declaration struct {
	Name     string
	FreeForm string `json:"free_form"`
	Args     []Arg
	Rules    []struct {
		Kind string
		Args []string
		If   string
		Is   Value
	}
}

// An Arg is one declared argument.
type Arg struct {
	Name    string
	Aliases []string
	Type    string
	Choices []Value
	Refused string
}

// A Case is one task, and the state of the machine that it starts from.
type Case struct {
	State    string
	Args     map[string]Value
	Line     string // free-form text after the action's name
	Keywords map[string]Value
}

// String is how a case is shown, and what an [Exception] picks it by.
func (c Case) String() string {
	text := c.State + " " + encode(c.Args)
	if c.Line != "" {
		text += " " + c.Line
	}
	if len(c.Keywords) > 0 {
		text += " " + encode(c.Keywords)
	}
	return text
}

// ID names a case's answer. It changes with the task and with the state's script.
func (s *Suite) ID(c Case) string {
	sum := sha256.Sum256([]byte(c.String() + "\n" + s.States[c.State]))
	return fmt.Sprintf("%x", sum[:5])
}

// A Family is one way of using an action. It yields a case for each value of each
// argument, and PerState cases for each state; all else is left to seeded chance.
// An argument without values has those of its declaration.
type Family struct {
	States    []string           // all, if it lists none
	Always    map[string][]Value // the arguments that each case has
	Sometimes map[string][]Value // those that it has by Chance
	Keywords  map[string]Value
	PerState  int     `yaml:"per_state"` // 1 by default
	Chance    float64 // 0.25 by default
}

// All returns the suite's written and generated cases, each once.
func (s *Suite) All(d Declaration) ([]Case, error) {
	all := slices.Clone(s.Cases)
	for _, f := range s.Generate {
		if len(f.States) == 0 {
			f.States = slices.Sorted(maps.Keys(s.States))
		}
		cases, err := f.generate(d)
		if err != nil {
			return nil, err
		}
		all = append(all, cases...)
	}
	for i, c := range all {
		if c.State == "" && len(s.States) == 1 {
			all[i].State = slices.Collect(maps.Keys(s.States))[0]
		} else if _, ok := s.States[c.State]; !ok {
			return nil, fmt.Errorf("there is no state %q", c.State)
		}
	}
	slices.SortFunc(all, func(a, b Case) int { return cmp.Compare(a.String(), b.String()) })
	return slices.CompactFunc(all, func(a, b Case) bool { return a.String() == b.String() }), nil
}

func (f Family) generate(d Declaration) ([]Case, error) {
	values := map[string][]Value{}
	maps.Copy(values, f.Always)
	maps.Copy(values, f.Sometimes)
	for name, given := range values {
		if len(given) == 0 {
			if values[name] = d.values(name); len(values[name]) == 0 {
				return nil, fmt.Errorf("the declaration has no values for %q, so the suite must list some", name)
			}
		}
	}
	var cases []Case
	add := func(s seed, state string, args map[string]Value) {
		cases = append(cases, Case{State: state, Args: f.complete(d, s, values, args), Keywords: f.Keywords})
	}
	for _, state := range f.States {
		for n := range cmp.Or(f.PerState, 1) {
			add(seed(fmt.Sprint(state, " ", n)), state, map[string]Value{})
		}
	}
	for name := range values {
		for _, v := range values[name] {
			s := seed(name + "=" + string(v))
			add(s, pick(s, "the state", f.States), map[string]Value{name: v})
		}
	}
	return cases, nil
}

// complete adds to args, within the declared rules as far as it can.
func (f Family) complete(d Declaration, s seed, values map[string][]Value, args map[string]Value) map[string]Value {
	given := func(name string) bool { _, ok := args[name]; return ok }
	give := func(names ...string) {
		for _, name := range names {
			clash := false
			for _, r := range d.Rules {
				clash = clash || r.Kind == "exclusive" && slices.Contains(r.Args, name) && slices.ContainsFunc(r.Args, given)
			}
			if !given(name) && !clash && len(values[name]) > 0 {
				args[name] = pick(s, name, values[name])
			}
		}
	}
	give(slices.Sorted(maps.Keys(f.Always))...)
	for _, name := range slices.Sorted(maps.Keys(f.Sometimes)) {
		if s.roll("has "+name) < cmp.Or(f.Chance, 0.25) {
			give(name)
		}
	}
	for _, r := range d.Rules {
		switch some := slices.ContainsFunc(r.Args, given); {
		case r.Kind == "together" && some, r.Kind == "requires" && given(r.If) && (r.Is == "" || r.Is == args[r.If]):
			give(r.Args...)
		case r.Kind == "one_of" && !some:
			if known := slices.DeleteFunc(slices.Clone(r.Args), func(name string) bool { return values[name] == nil }); len(known) > 0 {
				give(pick(s, "one of", known))
			}
		}
	}
	return args
}

// A seed decides one case. Each choice is a hash of the seed and the question, so
// that adding a value to a suite leaves most cases, and their answers, as they are.
type seed string

func (s seed) roll(question string) float64 {
	sum := sha256.Sum256([]byte(string(s) + "\n" + question))
	return float64(binary.BigEndian.Uint32(sum[:])) / (1 << 32)
}

func pick[T ~string](s seed, question string, options []T) T {
	return slices.MaxFunc(options, func(a, b T) int { return cmp.Compare(s.roll(question+string(a)), s.roll(question+string(b))) })
}

func (a Arg) named(name string) bool { return a.Name == name || slices.Contains(a.Aliases, name) }

func (d Declaration) values(name string) []Value {
	for _, a := range d.Args {
		if a.named(name) && a.Type == "bool" {
			return []Value{"true", "false"}
		} else if a.named(name) {
			return a.Choices
		}
	}
	return nil
}

// Untried returns the arguments that the action accepts and no case gives.
func (d Declaration) Untried(cases []Case) (names []string) {
	for _, a := range d.Args {
		gives := func(c Case) bool {
			return c.Line != "" && a.Name == d.FreeForm || slices.ContainsFunc(slices.Collect(maps.Keys(c.Args)), a.named)
		}
		if a.Refused == "" && !slices.ContainsFunc(cases, gives) {
			names = append(names, a.Name)
		}
	}
	return names
}
