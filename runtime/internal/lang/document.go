package lang

import (
	"errors"
	"fmt"
	"strings"

	"github.com/drover-run/drover/runtime/internal/lang/jinja"
)

// A document is a template being printed, together with those that it extends.
// It is also the value of self, whose attributes are the blocks.
type document struct {
	options *jinja.Options
	top     locals
	blocks  map[string][]*block // each name's versions, the child's first
	parent  *unit               // set by extends
}

type block struct {
	body     body
	required bool
}

// document prints u, or the template that u extends.
func (r *run) document(u *unit) error {
	if u.simple {
		return u.body.run(r)
	}
	doc := &document{options: u.options, top: locals{parent: r.locals}}
	return r.render(doc, u)
}

func (r *run) render(doc *document, u *unit) error {
	outer, muted := r.doc, r.out.muted
	r.doc = doc
	defer func() { r.doc, r.out.muted = outer, muted }()
	doc.inherit(u)
	for generations := 0; u != nil; generations++ {
		if generations > maxDepth {
			return errTooDeep
		}
		r.out.muted, doc.parent = muted, nil
		if err := u.body.runUnder(r, &doc.top); err != nil {
			return err
		}
		u = doc.parent
	}
	return nil
}

func (d *document) inherit(u *unit) {
	if u.blocks != nil && d.blocks == nil {
		d.blocks = map[string][]*block{}
		d.top.put("self", d)
	}
	for name, b := range u.blocks {
		d.blocks[name] = append(d.blocks[name], b)
	}
}

func (*document) TypeName() string { return "template" }

func (d *document) attribute(_ *run, name string) (any, bool, error) {
	versions, ok := d.blocks[name]
	return &blockCall{name, versions, &d.top}, ok, nil
}

// A blockCall prints the first of a block's versions. It is the value of super.
type blockCall struct {
	name     string
	versions []*block
	outer    *locals
}

func (*blockCall) TypeName() string { return "block" }

func (c *blockCall) attribute(_ *run, name string) (any, bool, error) {
	return c.super(), name == "super", nil
}

func (c *blockCall) super() any {
	if len(c.versions) == 1 {
		return Undef("there is no parent block called '%s'", c.name)
	}
	return &blockCall{c.name, c.versions[1:], c.outer}
}

func (c *blockCall) call(r *run, a arguments) (any, error) {
	if len(a.list)+len(a.names) > 0 {
		return nil, errors.New("a block takes no arguments")
	}
	return r.capture(func() error { return c.print(r) })
}

func (c *blockCall) print(r *run) error {
	if c.versions[0].required {
		return fmt.Errorf("the block %s is required, and no template fills it", c.name)
	}
	if err := r.descend(); err != nil {
		return err
	}
	defer r.ascend()
	return c.versions[0].body.runUnder(r, &locals{parent: c.outer, set: []local{{"super", c.super()}}})
}

func (b *jinjaBuilder) block(s *jinja.Block) func(*run) error {
	compiled := &block{b.enclosed(s.Body), s.Required}
	if b.unit.blocks == nil {
		b.unit.blocks = map[string]*block{}
	}
	b.unit.blocks[s.Name] = compiled
	if s.Scoped {
		b.used["loop"] = true // another file's version of the block may read it
	}
	return func(r *run) error {
		if r.out.muted {
			return nil
		}
		c := &blockCall{s.Name, r.doc.blocks[s.Name], &r.doc.top}
		if s.Scoped {
			c.outer = r.locals
		}
		return c.print(r)
	}
}

// loading compiles the name of a file that the unit loads.
func (b *jinjaBuilder) loading(file jinja.Expr) *program {
	b.unit.mutable = true // the file may change what it is handed
	return b.compile(file)
}

func (b *jinjaBuilder) extends(s *jinja.Extends) func(*run) error {
	file := b.loading(s.File)
	return func(r *run) (err error) {
		if r.doc.parent != nil {
			return errors.New("a template can extend only one other")
		}
		if r.doc.parent, err = r.load(file); err != nil {
			return err
		}
		r.doc.inherit(r.doc.parent)
		r.out.muted = true
		return nil
	}
}

// embed prints another file, and returns the variables that it set.
func (r *run) embed(u *unit, withContext bool) (*locals, error) {
	if err := r.descend(); err != nil {
		return nil, err
	}
	defer r.ascend()
	doc := &document{options: u.options, top: locals{sealed: true}}
	if withContext {
		doc.top = locals{parent: r.locals}
	}
	return &doc.top, r.render(doc, u)
}

func (b *jinjaBuilder) include(s *jinja.Include) func(*run) error {
	file := b.loading(s.File)
	return func(r *run) error {
		u, err := r.load(file)
		if _, missing := errors.AsType[*notFoundError](err); missing && s.IgnoreMissing {
			return nil
		}
		if err == nil {
			_, err = r.embed(u, s.Context)
		}
		return err
	}
}

// A module is an imported file.
type module struct {
	exports *locals
	printed any
}

func (*module) TypeName() string { return "module" }

func (m *module) attribute(_ *run, name string) (any, bool, error) {
	v, ok, _ := (&locals{set: m.exports.set}).find(name)
	return v, ok && !strings.HasPrefix(name, "_"), nil
}

func (b *jinjaBuilder) importing(s *jinja.Import) func(*run) error {
	file := b.loading(s.File)
	return func(r *run) error {
		u, err := r.load(file)
		if err != nil {
			return err
		}
		m := &module{}
		m.printed, err = r.capture(func() (err error) {
			m.exports, err = r.embed(u, s.Context)
			return err
		})
		if err != nil {
			return err
		}
		if s.As != "" {
			r.locals.put(s.As, m)
		}
		for i, name := range s.Names {
			v, ok, _ := m.attribute(r, name)
			if !ok {
				v = b.at(s).claim(Undef("the imported template has nothing named '%s'", name))
			}
			r.locals.put(s.Aliases[i], v)
		}
		return nil
	}
}
