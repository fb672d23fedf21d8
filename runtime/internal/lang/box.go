package lang

import "github.com/drover-run/drover/internal/value"

// A box gives a list or a dict the identity that Python's have, for templates that
// call append, update and the like. Such a method replaces the immutable value in
// the box, so every alias sees the change and nothing outside the template does.
type box struct {
	v any // a list or a dict, plain or lazy; before [run.open], anything
	// adopted is set once the members are boxed too. That waits until one is
	// read, so that appending to a large list does not visit it.
	adopted bool
}

func (b *box) TypeName() string { return value.TypeName(b.v) }

// boxed boxes v if it is a list or a dict, or may turn out to be.
func boxed(v any) any {
	switch v.(type) {
	case []any, value.Dict, *lazyList, *lazyDict, *Template, *bound, *deferred:
		return &box{v: v}
	}
	return v
}

func unboxed(v any) any {
	if b, ok := v.(*box); ok {
		return b.v
	}
	return v
}

// own gives v an identity if the template may need it to have one.
func (r *run) own(v any) any {
	if r.mutable {
		return boxed(v)
	}
	return v
}

// open resolves what b holds, and returns b if that is a list or a dict.
func (r *run) open(b *box) (any, error) {
	v, err := r.resolve(b.v)
	if err != nil {
		return nil, err
	}
	switch b.v = v; v.(type) {
	case []any, value.Dict, *lazyList, *lazyDict:
		return b, nil
	}
	return v, nil
}

func (b *box) adopt() {
	if !b.adopted {
		b.v, b.adopted = mapMembers(Parts(b.v), boxed), true
	}
}

// incoming prepares the resolved container v to be added to b.
func (b *box) incoming(v any) any {
	if other, ok := v.(*box); ok {
		other.adopt()
		return other.v
	}
	if b.adopted {
		return mapMembers(Parts(v), boxed)
	}
	return v
}

// origins lead from the plain copies that a filter is given back to their boxes,
// so that a member which passes through sort or dict2items is still itself.
type origins map[any]*box

type listIdentity struct {
	first *any
	n     int
}

// identity is nil for a value that has none.
func identity(v any) any {
	switch v := v.(type) {
	case value.Dict:
		return v
	case []any:
		if cap(v) > 0 {
			return listIdentity{&v[:1][0], len(v)}
		}
	}
	return nil
}

// record returns a copy of plain that can be told from every other value.
func (o origins) record(plain any, b *box) any {
	switch v := plain.(type) {
	case []any:
		plain = append(make([]any, 0, max(len(v), 1)), v...)
	case value.Dict:
		copied := value.NewBuilder(v.Len())
		copied.SetAll(v)
		plain = copied.Dict()
	}
	o[identity(plain)] = b
	return plain
}

// relink searches a filter's result for recorded copies and for tuples, neither
// of which may hide in plain data.
func (r *run) relink(result any, o origins) (any, error) {
	if b, ok := o[identity(result)]; ok {
		return b, nil
	}
	err := r.descend()
	if err != nil {
		return nil, err
	}
	defer r.ascend()
	result = mapMembers(result, func(member any) any {
		if err == nil {
			member, err = r.relink(member, o)
		}
		return member
	})
	return result, err
}
