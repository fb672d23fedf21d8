package lang

import (
	"errors"
	"slices"

	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/base/outside"
)

// A lazyList is a list whose items may need evaluating. Adding to an evaluated list
// leaves that in head, so that evaluating the sum never looks at it again.
type lazyList struct {
	head  any // nil, a []any or a *holder
	items []any
}

// A lazyDict is a dict whose values may need evaluating, laid over an evaluated base.
type lazyDict struct {
	base    any // nil, a value.Dict or a *holder
	entries value.Dict
}

func (*lazyList) TypeName() string { return "list" }
func (*lazyDict) TypeName() string { return "dict" }

// TypeName makes a View a dict in messages.
func (View) TypeName() string { return "dict" }

// all joins the two parts. Only values made during a run have two, so nobody
// else can see the change.
func (l *lazyList) all() []any {
	if l.head != nil {
		l.head, l.items = nil, joinParts(l.head, l.items)
	}
	return l.items
}

func (d *lazyDict) all() value.Dict {
	if d.base != nil {
		d.base, d.entries = nil, mergeParts(d.base, d.entries)
	}
	return d.entries
}

// A deferred is a leaf that some other package computes.
type deferred struct {
	get    func() (any, error)
	secret bool
	doubt  *outside.Doubt
}

// A bound is a value that belongs to another scope than the current one, such as
// another host's. It is evaluated there, once.
type bound struct {
	v     any
	scope Scope // nil once v is evaluated
}

// List returns items as a value: items itself if all are constant.
func List(items []any) any {
	marked := false
	for _, item := range items {
		if Constant(item) {
			continue
		}
		if marked = true; !Evaluated(item) {
			return &lazyList{items: items}
		}
	}
	if marked {
		return &holder{mapItems(items, Plain), items}
	}
	return items
}

// Dict returns d as a value: d itself if all its values are constant.
func Dict(d value.Dict) any {
	marked := false
	for _, v := range d.All() {
		if Constant(v) {
			continue
		}
		if marked = true; !Evaluated(v) {
			return &lazyDict{entries: d}
		}
	}
	if marked {
		return &holder{mapValues(d, Plain), d}
	}
	return d
}

// Parts undoes [List] and [Dict]. Any other value it returns as it is.
func Parts(v any) any {
	switch v := v.(type) {
	case *lazyList:
		return v.all()
	case *lazyDict:
		return v.all()
	case *holder:
		return v.parts
	}
	return v
}

// Deferred returns a value that calls get whenever it is read.
func Deferred(get func() (any, error)) any { return &deferred{get: get} }

// Secret returns a value that gives v, and tells [secret.Watch] that it was read.
func Secret(v any) any { return &deferred{get: func() (any, error) { return v, nil }, secret: true} }

// Doubted returns a value that tells [outside.Meet] of d when it is read, and then gives v.
// If that is [outside.Unknown] it fails instead, in a way that no default makes up for.
func Doubted(v any, d outside.Doubt) any {
	return &deferred{doubt: &d, get: func() (any, error) {
		if d.Grade == outside.Unknown {
			return nil, d
		}
		return v, nil
	}}
}

// Constant reports whether [Engine.Eval] has nothing to do to v. A tuple is not
// constant: it may hold anything, and is stored as a list.
func Constant(v any) bool {
	switch v.(type) {
	case nil, bool, int, float64, string, []any, value.Dict:
		return true
	case *Template, *lazyList, *lazyDict, *deferred, *bound, *box, View, Undefined, omit, value.Tuple, value.Delta, value.Escaped,
		*vaulted, *written, *holder, object:
		return false
	}
	return true
}

// Check returns every syntax error in v, without evaluating anything.
func Check(v any) error {
	var faults []error
	EachTemplate(v, func(t *Template) {
		if _, err := t.compiled(); err != nil {
			faults = append(faults, report(t, err))
		}
	})
	return errors.Join(faults...)
}

// EachTemplate visits the templates in v, at any depth.
func EachTemplate(v any, visit func(*Template)) {
	seen := map[any]bool{} // YAML aliases can repeat a container without end
	var walk func(v any)
	walk = func(v any) {
		switch v.(type) {
		case *Template, *lazyList, *lazyDict:
			if seen[v] {
				return
			}
			seen[v] = true
		default:
			return
		}
		switch v := Parts(v).(type) {
		case *Template:
			visit(v)
		case []any:
			for _, item := range v {
				walk(item)
			}
		case value.Dict:
			for _, item := range v.All() {
				walk(item)
			}
		}
	}
	walk(v)
}

// mapMembers returns a list, tuple or dict with change applied to each member.
func mapMembers(container any, change func(any) any) any {
	switch c := container.(type) {
	case []any:
		return List(mapItems(c, change))
	case value.Tuple:
		return value.Tuple(mapItems(c, change))
	case value.Dict:
		return Dict(mapValues(c, change))
	}
	return container
}

func mapValues(d value.Dict, change func(any) any) value.Dict {
	b := value.NewBuilder(d.Len())
	for key, v := range d.All() {
		b.Set(key, change(v))
	}
	return b.Dict()
}

func mapItems(items []any, change func(any) any) []any {
	changed := make([]any, len(items))
	for i, item := range items {
		changed[i] = change(item)
	}
	return changed
}

// bind ties to s whatever in the resolved value v is still to be evaluated.
func bind(v any, s Scope) any {
	if b, ok := v.(*box); ok {
		v = b.v
	}
	if Evaluated(v) {
		return v
	}
	return mapMembers(Parts(v), func(member any) any { return boundTo(s, member) })
}

func boundTo(s Scope, v any) any {
	switch v.(type) {
	case *Template, *deferred, *lazyList, *lazyDict, *box, value.Tuple:
		return &bound{v, s}
	}
	return v
}

func (v View) empty() bool {
	for range v.Scope.Names() {
		return false
	}
	return true
}

// entries lists a View's variables without evaluating them.
func (v View) entries() value.Dict {
	names := slices.Collect(v.Scope.Names())
	b := value.NewBuilder(len(names))
	for _, name := range names {
		if member, ok := v.Scope.Lookup(name); ok {
			b.Set(name, boundTo(v.Scope, member))
		}
	}
	return b.Dict()
}

// Overlay lays one variable's value, as written, over another's: key by key wherever
// both are dicts. Elsewhere upper wins. It evaluates nothing.
func Overlay(lower, upper any) any { return overlay(lower, upper, 0) }

func overlay(lower, upper any, depth int) any {
	if depth > value.MaxDepth {
		return Deferred(func() (any, error) { return nil, value.ErrTooDeep })
	}
	low, wasDict, lowSecret := writtenDict(lower)
	up, isDict, upSecret := writtenDict(upper)
	if !wasDict || !isDict {
		return upper
	}
	for key, v := range up.All() {
		low = low.Set(key, overlay(low.At(key), v, depth+1))
	}
	if lowSecret || upSecret {
		return Secret(Dict(low))
	}
	return Dict(low)
}

func writtenDict(v any) (d value.Dict, ok, secret bool) {
	if hidden, ok := v.(*deferred); ok && hidden.secret {
		v, _ = hidden.get() // see [Secret]
		d, ok, _ = writtenDict(v)
		return d, ok, true
	}
	d, ok = Parts(v).(value.Dict)
	return d, ok, false
}

func isList(v any) bool {
	switch v := v.(type) {
	case []any, *lazyList:
		return true
	case *holder:
		return isList(v.plain)
	case *box:
		return isList(v.v)
	}
	return false
}

func isDict(v any) bool {
	switch v := v.(type) {
	case value.Dict, *lazyDict, View:
		return true
	case *holder:
		return isDict(v.plain)
	case *box:
		return isDict(v.v)
	}
	return false
}
