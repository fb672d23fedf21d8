package lang

import (
	"errors"
	"slices"

	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/lang/jinja"
)

// A forBlock is a compiled for statement.
type forBlock struct {
	target          jinja.Expr
	condition       *program // may be nil
	body, otherwise body
	recursive       bool
	// named is set if the loop variable exists. As in Jinja, it does not for an
	// included file unless the body itself could read it.
	named bool
}

func (b *jinjaBuilder) forBlock(s *jinja.For) func(*run) error {
	items := b.compile(s.Items)
	f := &forBlock{target: s.Target, condition: b.compile(s.Cond), recursive: s.Recursive}
	f.named = b.reading(func() { f.body = b.enclosed(s.Body) })["loop"] || s.Recursive
	f.otherwise = b.enclosed(s.Else)
	return func(r *run) error {
		source, err := r.eval(items)
		if err != nil {
			return err
		}
		return items.site.blame((&loop{forBlock: f, outer: r.locals}).run(r, source))
	}
}

// A loop is one execution of a for statement, and the value of its loop variable.
// It tests each item as late as it can, since the body may change the answer.
type loop struct {
	*forBlock
	outer *locals
	depth int

	source any
	items  []any // all of source's
	tested int
	kept   []any // those that met the condition so far
	index  int
	last   []any // the arguments of loop.changed
}

func (l *loop) run(r *run, source any) (err error) {
	if l.items, err = r.items(source); err != nil {
		return err
	}
	l.source = source
	inner := &locals{parent: l.outer}
	for ; ; l.index++ {
		item, ok, err := l.item(r, l.index)
		if err != nil {
			return err
		}
		if !ok {
			break
		}
		if inner.set = inner.set[:0]; l.named {
			inner.set = append(inner.set, local{"loop", l})
		}
		if err := r.assign(inner, l.target, item); err != nil {
			return err
		}
		if err := l.body.runUnder(r, inner); err != nil {
			return err
		}
	}
	if l.index == 0 {
		return l.otherwise.runUnder(r, inner)
	}
	return nil
}

// item gives the i-th item that meets the condition, if there are so many.
func (l *loop) item(r *run, i int) (_ any, ok bool, err error) {
	if err := r.tick(); err != nil {
		return nil, false, err
	}
	if b, live := l.source.(*box); live && isList(b) { // as in Python, the loop sees what its body appends
		l.items, _ = r.contents(b).([]any)
	}
	items := l.items
	if l.condition != nil {
		for len(l.kept) <= i && l.tested < len(l.items) && err == nil {
			err = l.testNext(r)
		}
		items = l.kept
	}
	if err != nil || i < 0 || i >= len(items) {
		return nil, false, err
	}
	item, err := r.keep(items[i])
	return item, true, err
}

func (l *loop) testNext(r *run) error {
	item := l.items[l.tested]
	l.tested++
	inner := &locals{parent: l.outer}
	if err := errors.Join(r.tick(), r.assign(inner, l.target, item)); err != nil {
		return err
	}
	return r.under(inner, func() error {
		holds, err := r.holds(l.condition)
		if holds {
			l.kept = append(l.kept, item)
		}
		return err
	})
}

func (l *loop) length(r *run) (int, error) {
	if l.condition == nil {
		return len(l.items), nil
	}
	_, _, err := l.item(r, len(l.items))
	return len(l.kept), err
}

func (*loop) TypeName() string { return "loop" }

func (l *loop) attribute(r *run, name string) (any, bool, error) {
	switch name {
	case "index":
		return l.index + 1, true, nil
	case "index0":
		return l.index, true, nil
	case "first":
		return l.index == 0, true, nil
	case "last":
		_, more, err := l.item(r, l.index+1)
		return !more, true, err
	case "length":
		n, err := l.length(r)
		return n, true, err
	case "revindex":
		n, err := l.length(r)
		return n - l.index, true, err
	case "revindex0":
		n, err := l.length(r)
		return n - l.index - 1, true, err
	case "depth":
		return l.depth + 1, true, nil
	case "depth0":
		return l.depth, true, nil
	case "previtem":
		return l.neighbour(r, -1, "previous")
	case "nextitem":
		return l.neighbour(r, +1, "next")
	case "cycle":
		return &function{name: name, Func: raw(variadic(define(l.cycle)))}, true, nil
	case "changed":
		return &function{name: name, Func: variadic(define(l.changed))}, true, nil
	}
	return nil, false, nil
}

func (l *loop) neighbour(r *run, offset int, which string) (any, bool, error) {
	item, ok, err := l.item(r, l.index+offset)
	if !ok {
		item = Undef("there is no %s item", which)
	}
	return item, true, err
}

func (l *loop) cycle(c *Call) (any, error) {
	if c.Rest == nil {
		return nil, errors.New("there is nothing to cycle through")
	}
	return c.GivenRest()[l.index%len(c.Rest)], nil
}

func (l *loop) changed(c *Call) (any, error) {
	changed := l.last == nil || !slices.EqualFunc(l.last, c.Rest, value.Equal)
	l.last = append([]any{}, c.Rest...)
	return changed, nil
}

// call runs the loop again over other items.
func (l *loop) call(r *run, a arguments) (any, error) {
	switch {
	case !l.recursive:
		return nil, errors.New("only a loop that is marked recursive can be called")
	case len(a.list) != 1 || a.names != nil:
		return nil, errors.New("loop() takes one argument, the items")
	}
	if err := r.descend(); err != nil {
		return nil, err
	}
	defer r.ascend()
	inner := &loop{forBlock: l.forBlock, outer: l.outer, depth: l.depth + 1}
	return r.capture(func() error { return inner.run(r, a.list[0]) })
}
