// Package vars stacks the places where variables are set, in Ansible's order of
// precedence. Nothing is merged or copied: a lookup walks the layers.
package vars

import (
	"cmp"
	"iter"
	"maps"
	"slices"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/runtime/internal/lang"
)

// A Var is a variable's value as written, and where.
type Var struct {
	Value any // may hold templates
	Pos   problem.Pos
	rank  int // how many names its Layer had when it was first put there
}

// A Layer is the variables set in one place. It never changes once shared.
type Layer map[string]Var

// Lookup implements [lang.Scope].
func (l Layer) Lookup(name string) (any, bool) {
	v, ok := l[name]
	return v.Value, ok
}

// Names implements [lang.Scope], in the order of [Layer.Put].
func (l Layer) Names() iter.Seq[string] { return slices.Values(l.names()) }

func (l Layer) names() []string {
	return slices.SortedFunc(maps.Keys(l), func(a, b string) int {
		return cmp.Or(cmp.Compare(l[a].rank, l[b].rank), cmp.Compare(a, b))
	})
}

// A Stack is layers from the weakest to the strongest.
type Stack []Layer

// Find returns the strongest setting of name.
func (s Stack) Find(name string) (Var, bool) {
	for i := len(s) - 1; i >= 0; i-- {
		if v, ok := s[i][name]; ok {
			return v, true
		}
	}
	return Var{}, false
}

// With returns s under further layers, leaving s as it was.
func (s Stack) With(layers ...Layer) Stack {
	s = s[:len(s):len(s)]
	for i, l := range layers {
		if len(l) > 0 {
			s = append(slices.Grow(s, len(layers)-i), l)
		}
	}
	return s
}

// Lookup implements [lang.Scope].
func (s Stack) Lookup(name string) (any, bool) {
	v, ok := s.Find(name)
	return v.Value, ok
}

// Names implements [lang.Scope].
func (s Stack) Names() iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, l := range s {
			for name := range l.Names() {
				if !yield(name) {
					return
				}
			}
		}
	}
}

// Put sets one variable in a Layer that is not shared yet, and may be nil.
func (l *Layer) Put(name string, v Var) {
	if *l == nil {
		*l = Layer{}
	}
	v.rank = len(*l)
	if old, ok := (*l)[name]; ok {
		v.rank = old.rank
	}
	(*l)[name] = v
}

// Absorb puts each of other's variables.
func (l *Layer) Absorb(other Layer) {
	if len(other) == 0 {
		return
	}
	if len(other) == 1 { // as after most tasks: there is nothing to sort
		for name, v := range other {
			l.Put(name, v)
		}
		return
	}
	for _, name := range other.names() {
		l.Put(name, other[name])
	}
}

// Join returns the variables of both layers, and changes neither.
func Join(weak, strong Layer) Layer {
	switch {
	case len(weak) == 0:
		return strong
	case len(strong) == 0:
		return weak
	}
	both := maps.Clone(weak)
	both.Absorb(strong)
	return both
}

// Conceal makes each variable a [lang.Secret], in a Layer that is not shared yet.
func (l Layer) Conceal() {
	for name, v := range l {
		v.Value = lang.Secret(v.Value)
		l[name] = v
	}
}
