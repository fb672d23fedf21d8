package lang

import (
	"maps"
	"slices"
)

// MethodNames lists the methods of every type.
func (e *Engine) MethodNames() (names []string) {
	m := e.methods
	for _, table := range []map[string]*Func{m.text, m.list, m.dict, m.datetime, m.delta} {
		names = slices.AppendSeq(names, maps.Keys(table))
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// GlobalNames lists Jinja's global functions.
func (e *Engine) GlobalNames() []string { return slices.Sorted(maps.Keys(e.globals)) }

// BuiltinNames lists expr's functions.
func (e *Engine) BuiltinNames() []string { return slices.Sorted(maps.Keys(e.builtins)) }
