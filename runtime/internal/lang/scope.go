package lang

import "iter"

// A Scope gives variables by name, as they were written: a value from Lookup may
// hold templates, which the engine evaluates where the variable is used.
type Scope interface {
	Lookup(name string) (v any, ok bool)
	// Names yields every name that Lookup knows, perhaps more than once. Their order
	// is the same in every run, and is that of a [View].
	Names() iter.Seq[string]
}

// Counted is a Scope that knows how many names it has without listing them.
type Counted interface {
	Scope
	Len() int
}

// A View is a value that shows a Scope as a dict, without copying it. An entry
// is evaluated when it is read, and in that Scope: hostvars is a View of Views.
type View struct{ Scope Scope }

// Bind returns parent with one more variable, which hides any of the same name.
func Bind(parent Scope, name string, v any) Scope { return &binding{parent, name, v} }

type binding struct {
	parent Scope
	name   string
	v      any
}

func (b *binding) Lookup(name string) (any, bool) {
	if name == b.name {
		return b.v, true
	}
	return b.parent.Lookup(name)
}

func (b *binding) Names() iter.Seq[string] {
	return func(yield func(string) bool) {
		if yield(b.name) {
			b.parent.Names()(yield)
		}
	}
}
