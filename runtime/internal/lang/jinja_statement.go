package lang

import (
	"errors"
	"fmt"
	"maps"

	"github.com/drover-run/drover/runtime/internal/lang/jinja"
)

// A body is compiled statements.
type body []statement

type statement struct {
	site site
	run  func(r *run) error
}

func (b body) run(r *run) error {
	for i := range b {
		if err := b[i].run(r); err != nil {
			return b[i].site.blame(err)
		}
	}
	return nil
}

// runUnder runs b with l as the innermost variables.
func (b body) runUnder(r *run, l *locals) error { return r.under(l, func() error { return b.run(r) }) }

func (e *Engine) compileJinja(src *source, options jinja.Options) (*unit, error) {
	newlines, newline := trailingNewlines(src.text), options.Newline
	b := e.jinjaBuilder(src, &options)
	tree, err := jinja.Parse(src.text, &options)
	if err != nil {
		return nil, b.syntaxError(err)
	}
	b.unit.newlines, b.unit.newline = newlines, newline
	if len(tree) == 1 && !src.file {
		// Most templates are one {{ }}, which needs no output.
		if only, ok := tree[0].(*jinja.Print); ok && only.Span == only.X.Where() { // and not a filter or call block
			b.unit.expression = b.compile(only.X)
			return b.unit, b.err
		}
	}
	b.unit.simple = true
	b.unit.body = b.body(tree)
	return b.unit, b.err
}

func (b *jinjaBuilder) body(tree []jinja.Stmt) body {
	compiled := make(body, len(tree))
	for i, s := range tree {
		b.src.survey.statement(b.at(s), s)
		compiled[i] = statement{b.at(s), b.statement(s)}
	}
	return compiled
}

// reading returns the names that are read by what compile compiles.
func (b *jinjaBuilder) reading(compile func()) map[string]bool {
	outer, used := b.used, map[string]bool{}
	b.used = used
	compile()
	maps.Copy(outer, used)
	b.used = outer
	return used
}

// enclosed compiles a body that has variables of its own.
func (b *jinjaBuilder) enclosed(tree []jinja.Stmt) body {
	defer setting(&b.conditional, false)()
	return b.body(tree)
}

func (b *jinjaBuilder) statement(s jinja.Stmt) func(*run) error {
	switch s := s.(type) {
	case *jinja.Text:
		return printText(s.Text)
	case *jinja.Print:
		return printValue(b.compile(s.X))
	case *jinja.If:
		return b.ifBlock(s)
	}
	b.unit.simple = false
	switch s := s.(type) {
	case *jinja.For:
		return b.forBlock(s)
	case *jinja.Set:
		return b.set(s)
	case *jinja.With:
		return b.with(s)
	case *jinja.Include:
		return b.include(s)
	case *jinja.Import:
		return b.importing(s)
	case *jinja.Extends:
		return b.extends(s)
	case *jinja.Block:
		return b.block(s)
	}
	b.refuse(b.at(s), fmt.Errorf("internal error: no rule for %T", s))
	return nil
}

func printText(text any) func(*run) error {
	return func(r *run) error { return r.print(text) }
}

func printValue(p *program) func(*run) error {
	return func(r *run) error {
		if r.out.muted {
			return nil
		}
		v, err := r.evalKeeping(p)
		if err != nil {
			return err
		}
		return r.print(v)
	}
}

func (r *run) holds(p *program) (bool, error) {
	v, err := r.eval(p)
	if err != nil {
		return false, err
	}
	return r.truthy(v)
}

func (b *jinjaBuilder) ifBlock(s *jinja.If) func(*run) error {
	defer setting(&b.conditional, true)()
	condition, then, otherwise := b.compile(s.Cond), b.body(s.Then), b.body(s.Else)
	return func(r *run) error {
		switch holds, err := r.holds(condition); {
		case err != nil:
			return err
		case holds:
			return then.run(r)
		}
		return otherwise.run(r)
	}
}

func (b *jinjaBuilder) set(s *jinja.Set) func(*run) error {
	p := b.compile(s.X)
	return func(r *run) error {
		v, err := r.evalKeeping(p)
		if err != nil {
			return err
		}
		return r.assign(r.locals, s.Target, v)
	}
}

func (b *jinjaBuilder) with(s *jinja.With) func(*run) error {
	values := make([]*program, len(s.Sets))
	for i, set := range s.Sets {
		values[i] = b.compile(set.X)
	}
	body := b.enclosed(s.Body)
	return func(r *run) error {
		inner := &locals{parent: r.locals}
		for i, p := range values {
			v, err := r.evalKeeping(p)
			if err == nil {
				err = r.assign(inner, s.Sets[i].Target, v)
			}
			if err != nil {
				return err
			}
		}
		return body.runUnder(r, inner)
	}
}

// assign sets target to v among the variables l.
func (r *run) assign(l *locals, target jinja.Expr, v any) error {
	v, err := r.keep(v)
	if err != nil {
		return err
	}
	switch target := target.(type) {
	case *jinja.Name:
		l.put(target.Name, r.own(v))
	case *jinja.List:
		return r.unpack(l, target.Items, v)
	case *jinja.Attr:
		name, _ := target.X.(*jinja.Name)
		owner, err := r.variable(name.Name, site{}, nil)
		ns, ok := owner.(*namespace)
		if err == nil && !ok {
			err = errors.New("only an attribute of a namespace() can be set")
		}
		if err != nil {
			return err
		}
		ns.put(target.Name, r.own(v))
	}
	return nil
}

func (r *run) unpack(l *locals, targets []jinja.Expr, v any) error {
	items, err := r.items(v)
	switch {
	case err != nil:
		return err
	case len(items) > len(targets):
		return fmt.Errorf("too many values to unpack (expected %d, got %d)", len(targets), len(items))
	case len(items) < len(targets):
		return fmt.Errorf("not enough values to unpack (expected %d, got %d)", len(targets), len(items))
	}
	for i := 0; i < len(items) && err == nil; i++ {
		err = r.assign(l, targets[i], items[i])
	}
	return err
}
