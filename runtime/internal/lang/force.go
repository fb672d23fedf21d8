package lang

import (
	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/value"
)

// A purpose decides which types a forced value may keep.
type purpose uint8

const (
	forArgument purpose = iota // tuples stay
	forText                    // tuples become lists
	forStorage                 // and a timedelta is refused
)

// force evaluates all of v and drops omitted members. It visits only the lazy
// parts, so plain data costs nothing however large it is.
func (r *run) force(v any, p purpose) (any, error) {
	if v = Plain(v); Constant(v) {
		return v, nil
	}
	return (&forcer{r: r, purpose: p}).force(v)
}

// store is [run.force] for what is to be a variable, which keeps its marks.
func (r *run) store(v any) (any, error) {
	return (&forcer{r: r, purpose: forStorage, keepsMarks: true}).force(v)
}

type forcer struct {
	r       *run
	purpose purpose
	// keepsEscaped leaves escaped text as it is, so that the result is not plain data.
	keepsEscaped bool
	// keepsMarks leaves marked text as it is, so that the result may be a [holder].
	keepsMarks bool
	// unstorable is set once a result is omit, or holds a tuple or a timedelta.
	unstorable bool
	// origins, if not nil, learns which box each inner container is a copy of.
	origins origins
	// stopgap, if not nil, gives what stands for a member that is undefined.
	stopgap func(error) any
}

func (f *forcer) force(v any) (any, error) {
	v, err := f.r.keep(v)
	if err != nil || Evaluated(v) {
		return f.evaluated(v), err
	}
	if isEscaped(v) && !f.keepsEscaped {
		return unwrap(v), nil
	}
	if err := f.r.descend(); err != nil {
		return nil, err
	}
	defer f.r.ascend()
	switch v := v.(type) {
	case *lazyList:
		items, err := f.items(v.items)
		if err != nil || v.head == nil {
			return f.list(items), err
		}
		if f.keepsMarks {
			return joinLists(v.head, List(items))
		}
		return joinParts(Plain(v.head), items), nil
	case *lazyDict:
		return f.entries(f.evaluated(v.base), v.entries)
	case View:
		return f.entries(nil, v.entries())
	case *box:
		if f.origins != nil {
			v.adopt()
		}
		return f.force(v.v)
	case value.Tuple:
		items, err := f.items(v)
		if f.purpose != forArgument {
			return f.list(items), err
		}
		f.unstorable = true
		return value.Tuple(items), err
	case value.Delta:
		if f.purpose == forStorage {
			return nil, problem.New("a timedelta cannot be stored").Fix("take its .days or .total_seconds(), or pass it through string")
		}
		f.unstorable = true
	case Undefined:
		if v.blank {
			return "", nil
		}
		return nil, v
	case *function:
		return nil, v.notCalled()
	case *zone:
		return v.name, nil
	case object:
		return nil, problem.New("a %s is not data, so it cannot be printed, stored or filtered", v.TypeName())
	}
	return v, nil
}

// evaluated gives v, which has nothing left to evaluate, with or without its marks.
func (f *forcer) evaluated(v any) any {
	if f.keepsMarks {
		return v
	}
	return Plain(v)
}

// list makes a value of forced items.
func (f *forcer) list(items []any) any {
	if f.keepsMarks {
		return List(items)
	}
	return items
}

func (f *forcer) member(v any) (any, error) {
	if err := f.r.tick(); err != nil || Constant(v) {
		return v, err
	}
	v, err := f.r.keep(v)
	if err != nil {
		return nil, err
	}
	plain, err := f.force(v)
	if f.stopgap != nil && IsUndefined(err) {
		return f.stopgap(err), nil
	}
	if b, ok := v.(*box); ok && f.origins != nil && err == nil {
		plain = f.origins.record(plain, b)
	}
	return plain, err
}

func (f *forcer) items(lazy []any) ([]any, error) {
	items := make([]any, 0, len(lazy))
	for _, item := range lazy {
		item, err := f.member(item)
		if err != nil {
			return nil, err
		}
		if item != Omit {
			items = append(items, item)
		}
	}
	return items, nil
}

func (f *forcer) entries(base any, lazy value.Dict) (any, error) {
	b := value.NewBuilder(lazy.Len())
	for key, v := range lazy.All() {
		v, err := f.member(v)
		switch {
		case err != nil:
			return nil, err
		case v == Omit:
			base = withoutKey(base, key)
		default:
			b.Set(key, v)
		}
	}
	if f.keepsMarks {
		return mergeDicts(base, Dict(b.Dict())), nil
	}
	return mergeParts(base, b.Dict()), nil
}

// contents gives a resolved container as a slice, a Tuple or a Dict, whose members
// may be lazy. Escaped or marked text it gives as a string, and anything else as it is.
func (r *run) contents(v any) any {
	switch v := v.(type) {
	case View:
		return v.entries()
	case *box:
		if r.mutable {
			v.adopt()
		}
		return Parts(v.v)
	}
	return Parts(unwrap(v))
}

// items gives what a loop over the resolved value v visits.
func (r *run) items(v any) ([]any, error) {
	if u, ok := v.(Undefined); ok {
		if u.blank {
			return nil, nil
		}
		return nil, u
	}
	return value.Items(r.contents(v))
}
