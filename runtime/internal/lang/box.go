package lang

import "github.com/drover-run/drover/internal/value"

// A box gives a list or a dict the identity that Python's have, for templates that
// call append, update and the like. Such a method replaces the immutable value in
// the box, so every alias sees the change and nothing outside the template does.
//
// Ansible departs from Python in one way, which boxes follow: a literal that goes
// into a call or comes out of one is copied, and so are the literals within it.
type box struct {
	v any // a list or a dict, plain or lazy; before [run.open], anything
	// adopted is set once the members are boxed too. That waits until one is
	// read, so that appending to a large list does not visit it.
	adopted                bool
	literal, holdsLiterals bool
}

func (b *box) TypeName() string { return value.TypeName(b.v) }

// boxed gives an identity to a variable, or to a call's argument or result.
func boxed(v any) any {
	if b, ok := v.(*box); ok && b.literal {
		return b.clone()
	}
	return boxedAs(v, false)
}

// boxedLiteral gives one to an expression's value. What has none yet is a literal.
func boxedLiteral(v any) any { return boxedAs(v, true) }

func boxedAs(v any, literal bool) any {
	switch v.(type) {
	case []any, value.Dict, *holder, *lazyList, *lazyDict, *Template, *bound, *deferred:
		return &box{v: v, literal: literal}
	case value.Tuple:
		if literal {
			return mapMembers(v, boxedLiteral)
		}
		return mapMembers(v, boxed)
	}
	return v
}

func unboxed(v any) any {
	if b, ok := v.(*box); ok {
		return b.v
	}
	return v
}

// identify is [boxed], if the template may need it.
func (r *run) identify(v any) any {
	if r.mutable {
		return boxed(v)
	}
	return v
}

// own is [boxedLiteral], if the template may need it.
func (r *run) own(v any) any {
	if r.mutable {
		return boxedLiteral(v)
	}
	return v
}

// clone is Python's copy(). As in Ansible, it shares a variable's members only
// once they have been read.
func (b *box) clone() *box {
	if b.literal {
		b.adopt()
	}
	return &box{v: b.v, adopted: b.adopted && !b.holdsLiterals}
}

// open resolves what b holds, and returns b if that is a list or a dict.
func (r *run) open(b *box) (any, error) {
	v, err := r.keep(b.v)
	if err != nil {
		return nil, err
	}
	switch b.v = v; v.(type) {
	case []any, value.Dict, *holder, *lazyList, *lazyDict:
		return b, nil
	}
	return v, nil
}

func (b *box) adopt() {
	if !b.adopted {
		b.v, b.adopted = mapMembers(Parts(b.v), b.admit), true
	}
}

// admit boxes one of b's members.
func (b *box) admit(v any) any {
	if !b.literal {
		return boxed(v)
	}
	v = boxedLiteral(v)
	if member, ok := v.(*box); ok && member.literal {
		b.holdsLiterals = true
	}
	return v
}

// incoming prepares the members of the resolved container v to be added to b.
func (b *box) incoming(v any) any {
	if b.adopted {
		return mapMembers(Parts(unboxed(v)), b.admit)
	}
	return unboxed(v)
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

// relink searches a filter's result for recorded copies, tuples and omit, none of
// which may hide in plain data.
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
