package lang

import (
	"strings"
	"sync"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/runtime/internal/lang/jinja"
)

// A Syntax is one of the two ways to write expressions.
type Syntax uint8

// The syntaxes.
const (
	Jinja Syntax = iota
	Expr
)

// A Template is text with expressions in it, or one bare expression. It is
// compiled when first used or checked.
type Template struct {
	engine *Engine
	text   string
	pos    problem.Pos
	syntax Syntax
	bare   bool

	once sync.Once
	unit *unit
	err  error
}

// Text returns src itself if it has no expression in it, and otherwise a *Template.
func (e *Engine) Text(src string, s Syntax, pos problem.Pos) any {
	if s == Expr && !strings.Contains(src, "{{") && findStatement(src) < 0 || s == Jinja && !hasTags(src, jinja.Defaults()) {
		return src
	}
	return &Template{engine: e, text: src, pos: pos, syntax: s}
}

func hasTags(src string, o jinja.Options) bool {
	return strings.Contains(src, o.VariableStart) || strings.Contains(src, o.BlockStart) ||
		strings.Contains(src, o.CommentStart) || strings.HasPrefix(src, jinja.Header)
}

// Expression returns the Template for an expression that needs no {{ }} around
// it, such as a condition. It may have them all the same.
func (e *Engine) Expression(src string, s Syntax, pos problem.Pos) *Template {
	trimmed := strings.TrimSpace(src)
	opens := strings.HasPrefix(trimmed, "{{") || strings.HasPrefix(trimmed, "{%")
	if opens && (strings.HasSuffix(trimmed, "}}") || strings.HasSuffix(trimmed, "%}")) {
		return &Template{engine: e, text: trimmed, pos: pos, syntax: s}
	}
	return &Template{engine: e, text: src, pos: pos, syntax: s, bare: true}
}

// Source returns the text as it was written.
func (t *Template) Source() string { return t.text }

// Bare reports whether t is an expression with no {{ }} around it.
func (t *Template) Bare() bool { return t.bare }

// Syntax returns the syntax that t is written in.
func (t *Template) Syntax() Syntax { return t.syntax }

// Pos returns where t was written. A nil Template has no place.
func (t *Template) Pos() problem.Pos {
	if t == nil {
		return problem.Pos{}
	}
	return t.pos
}

func (t *Template) compiled() (*unit, error) {
	t.once.Do(t.compile)
	return t.unit, t.err
}

func (t *Template) compile() { t.unit, t.err = t.build(&source{text: t.text, pos: t.pos}) }

func (t *Template) build(src *source) (*unit, error) {
	src.syntax = t.syntax
	switch {
	case t.syntax == Expr:
		return t.engine.compileExpr(src, t.bare)
	case t.bare:
		return t.engine.compileJinjaExpression(src)
	}
	options := jinja.Defaults()
	options.RawStrings = true
	return t.engine.compileJinja(src, options)
}

// A unit is a compiled template: either one expression, or statements.
type unit struct {
	expression *program
	body       body
	blocks     map[string]*block
	// simple is set if the body only prints and branches, so it needs no [document].
	simple bool
	// mutable is set if the unit may change a list or a dict, or load one that does.
	mutable bool
	// options are in force here and in the files that the unit loads.
	options *jinja.Options
	// A result that is text gets back the newlines that the source ended in.
	newlines int
	newline  string
}

// template evaluates t in the current frame. The result may be escaped text.
func (r *run) template(t *Template) (any, error) {
	u, err := t.compiled()
	if err != nil {
		return nil, err
	}
	return r.unit(u)
}

func (r *run) unit(u *unit) (v any, err error) {
	r.mutable = u.mutable
	if u.expression != nil {
		v, err = r.evalKeeping(u.expression)
	} else {
		v, err = r.capture(func() error { return r.document(u) })
	}
	if text, ok := unwrap(v).(string); ok && u.newlines > trailingNewlines(text) {
		v = Inherit(v, text+strings.Repeat(u.newline, u.newlines-trailingNewlines(text)))
	}
	return v, err
}

func trailingNewlines(text string) int {
	n := 0
	for n < len(text) && text[len(text)-1-n] == '\n' {
		n++
	}
	return n
}
