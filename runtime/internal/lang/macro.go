package lang

import (
	"fmt"
	"slices"

	"github.com/expr-lang/expr/ast"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/lang/jinja"
)

// A macroCode is a compiled macro.
type macroCode struct {
	name                    string
	params                  []string
	defaults                []*program // one for each of params; nil where there is none
	body                    body
	varargs, kwargs, caller bool // which of these the body reads
}

// A macro is a macroCode and the place where it was defined.
type macro struct {
	*macroCode
	locals *locals
	doc    *document
}

func (b *jinjaBuilder) macro(at site, x *jinja.Macro) ast.Node {
	code := &macroCode{name: x.Name, params: x.Params}
	used := b.reading(func() {
		code.body = b.enclosed(x.Body)
		for _, fallback := range x.Defaults {
			code.defaults = append(code.defaults, b.compile(fallback))
		}
	})
	reads := func(name string) bool { return used[name] && !slices.Contains(x.Params, name) }
	code.varargs, code.kwargs, code.caller = reads("varargs"), reads("kwargs"), reads("caller")
	return at.do(func(r *run, _ []any) (any, error) { return &macro{code, r.locals, r.doc}, nil })
}

func (*macro) TypeName() string { return "macro" }

func (m *macro) attribute(_ *run, name string) (any, bool, error) {
	v, ok := map[string]any{
		"name": m.name, "arguments": value.Tuple(value.Strings(m.params)),
		"catch_varargs": m.varargs, "catch_kwargs": m.kwargs, "caller": m.caller,
	}[name]
	return v, ok, nil
}

func (m *macro) call(r *run, a arguments) (any, error) {
	if err := r.descend(); err != nil {
		return nil, err
	}
	defer r.ascend()
	doc := r.doc
	r.doc = m.doc
	defer func() { r.doc = doc }()
	return r.capture(func() error {
		return r.under(&locals{parent: m.locals}, func() error {
			if err := m.bindExtras(r, a); err != nil {
				return err
			}
			if err := m.bindParams(r, a); err != nil {
				return err
			}
			return m.body.run(r)
		})
	})
}

// bindExtras sets varargs, kwargs and caller, or refuses what they would hold.
func (m *macro) bindExtras(r *run, a arguments) error {
	positional := min(len(a.list), len(m.params))
	switch extra := a.list[positional:]; {
	case m.varargs:
		r.locals.put("varargs", value.Tuple(slices.Clone(extra)))
	case len(extra) > 0:
		return fmt.Errorf("the macro %s takes at most %d arguments, not %d", m.name, len(m.params), len(a.list))
	}
	if m.caller {
		r.locals.put("caller", Undef("the macro %s was not called by a call block, so it has no caller", m.name))
	}
	var others value.Dict
	for i, name := range a.names {
		switch {
		case slices.Contains(m.params[positional:], name):
		case name == "caller" && m.caller:
			r.locals.put(name, a.values[i])
		case m.kwargs:
			others = others.Set(name, a.values[i])
		case slices.Contains(m.params, name):
			return fmt.Errorf("the macro %s is given the argument %s twice", m.name, name)
		default:
			return problem.New("the macro %s has no argument named %s", m.name, name).Suggest(name, slices.Values(m.params))
		}
	}
	if m.kwargs {
		r.locals.put("kwargs", r.identify(Dict(others)))
	}
	return nil
}

func (m *macro) bindParams(r *run, a arguments) (err error) {
	for i, name := range m.params {
		var v any
		switch named := slices.Index(a.names, name); {
		case i < len(a.list):
			v = a.list[i]
		case named >= 0:
			v = a.values[named]
		case m.defaults[i] != nil:
			if v, err = r.evalKeeping(m.defaults[i]); err != nil {
				return err
			}
		default:
			v = Undef("parameter '%s' was not provided", name)
		}
		r.locals.put(name, r.identify(v))
	}
	return nil
}
