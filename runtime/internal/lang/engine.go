// Package lang evaluates the expressions and templates of playbooks. Jinja's
// syntax and expr's both compile to programs for expr's virtual machine, over the
// values of package value and the functions of one [Library].
//
// The loader turns each string into a value with [Engine.Text] or
// [Engine.Expression], and each container with [List] or [Dict]. [Engine.Eval]
// turns such a value into plain data. Only the loader's text becomes a [Template], so
// text from anywhere else stays text. Engines and Templates are safe for goroutines.
//
// A Go slice or a [value.Dict] is plain all the way down. Whatever may hold a
// template, an undefined value, escaped or marked text, or omit has a type of its own,
// which is why no step ever has to search a large value.
package lang

import (
	"context"
	"os"
	"strings"
	"time"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/value"
)

// Options configure an [Engine]. Only Library is required.
type Options struct {
	Library Library
	// Missing may say why the Library lacks a function, and otherwise gives nil.
	Missing func(kind Kind, name string) error
	// AllowBrokenConditionals lets a condition give any value, whose truth counts.
	AllowBrokenConditionals bool
	Warn                    func(text string)
	// ReadFile reads a template file. The default is [os.ReadFile].
	ReadFile func(ctx context.Context, path string) ([]byte, error)
	// Managed is ansible_managed. The default is "Ansible managed".
	Managed string
	Now     func() time.Time
}

// An Engine compiles and evaluates templates.
type Engine struct {
	options  Options
	globals  map[string]any
	builtins map[string]*Func
	methods  methodTables
	files    fileCache
}

// New returns an Engine.
func New(o Options) *Engine {
	if o.Warn == nil {
		o.Warn = func(string) {}
	}
	if o.Missing == nil {
		o.Missing = func(Kind, string) error { return nil }
	}
	if o.ReadFile == nil {
		o.ReadFile = func(_ context.Context, path string) ([]byte, error) { return os.ReadFile(path) }
	}
	if o.Managed == "" {
		o.Managed = "Ansible managed"
	}
	if o.Now == nil {
		o.Now = time.Now
	}
	return &Engine{options: o, globals: globals(), builtins: builtins(), methods: methods()}
}

// Eval gives the plain data that v stands for, with omit removed at every depth.
// If v as a whole is omitted it gives [Omit]. A constant costs nothing.
func (e *Engine) Eval(ctx context.Context, v any, s Scope) (any, error) {
	return e.eval(ctx, Plain(v), s, forcer{})
}

// EvalMarked is [Engine.Eval] for a value that is to be a variable: marked text keeps
// its mark. [Plain] gives the data of the result, and [Parts] its members.
func (e *Engine) EvalMarked(ctx context.Context, v any, s Scope) (any, error) {
	return e.eval(ctx, v, s, forcer{keepsMarks: true})
}

// EvalPartly is [Engine.Eval], but stopgap gives what to put for each member
// of a list or a dict that is undefined.
func (e *Engine) EvalPartly(ctx context.Context, v any, s Scope, stopgap func(error) any) (any, error) {
	return e.eval(ctx, Plain(v), s, forcer{stopgap: stopgap})
}

func (e *Engine) eval(ctx context.Context, v any, s Scope, f forcer) (any, error) {
	if Evaluated(v) {
		return v, nil
	}
	r := e.start(ctx, s)
	f.r, f.purpose = r, forStorage
	t, isTemplate := v.(*Template)
	var err error
	if isTemplate {
		v, err = r.template(t)
	}
	if err == nil {
		v, err = f.force(v)
	}
	return v, r.finish(t, err)
}

// EvalOmitting is [Engine.EvalMarked] for a template, and also gives the keys that omit took
// out of a dict that is its result.
func (e *Engine) EvalOmitting(ctx context.Context, t *Template, s Scope) (v any, omitted []any, err error) {
	r := e.start(ctx, s)
	var given value.Dict
	if v, err = r.template(t); err == nil {
		given, _ = r.contents(v).(value.Dict)
		v, err = r.store(v)
	}
	kept, _ := Plain(v).(value.Dict)
	for key := range given.All() {
		if !kept.Has(key) {
			omitted = append(omitted, key)
		}
	}
	return v, omitted, r.finish(t, err)
}

// Test evaluates a condition: a boolean, or a Template that must give one.
func (e *Engine) Test(ctx context.Context, condition any, s Scope) (bool, error) {
	if holds, ok := condition.(bool); ok {
		return holds, nil
	}
	r := e.start(ctx, s)
	t, _ := condition.(*Template)
	holds, err := r.condition(condition)
	return holds, r.finish(t, err)
}

func (r *run) condition(v any) (bool, error) {
	t, isTemplate := v.(*Template)
	lenient := r.engine.options.AllowBrokenConditionals && (!isTemplate || t.syntax == Jinja)
	if v == nil || v == any("") || isTemplate && strings.TrimSpace(t.text) == "" {
		if lenient {
			r.tell(problem.At(t.Pos(), "an empty condition counts as true").Error())
			return true, nil
		}
		return false, problem.New("the condition is empty").Fix("remove it, or write an expression")
	}
	var err error
	if isTemplate {
		if v, err = r.template(t); err != nil {
			return false, err
		}
	}
	if holds, ok := v.(bool); ok {
		return holds, nil
	}
	if _, isText := unwrap(v).(string); isText && (!isTemplate || !t.bare) {
		return r.textAsCondition(v)
	}
	holds, err := r.truthy(v)
	if err != nil {
		return false, err
	}
	broken := problem.New("Conditional result (%s) was derived from value of type '%s'. Conditionals must have a boolean result.",
		value.Str(holds), value.TypeName(v))
	if !lenient || v == Omit {
		return false, broken.Fix("compare the value with something, or pass it through the bool filter or the truthy test")
	}
	r.tell(problem.Locate(t.Pos(), broken).Error())
	return holds, nil
}

// textAsCondition evaluates a template's result a second time, as Ansible does. Text
// that may have come from a target must be a literal.
func (r *run) textAsCondition(text any) (bool, error) {
	switch strings.TrimSpace(value.Str(unwrap(text))) {
	case "true", "True":
		return true, nil
	case "false", "False":
		return false, nil
	case "":
		return r.condition("")
	}
	t, err := r.engine.AsExpression(text)
	if err != nil {
		return false, err
	}
	return r.condition(t)
}

// Query runs a lookup as a with_ keyword does: terms is a list of terms, or one. It
// gives a list, as [Engine.EvalMarked] would.
func (e *Engine) Query(ctx context.Context, lookup string, terms any, s Scope) (any, error) {
	r := e.start(ctx, s)
	t, _ := terms.(*Template)
	items, err := r.query(lookup, terms)
	return items, r.finish(t, err)
}

// Missing says why there is no function of a name, if that is not simply unknown.
func (e *Engine) Missing(kind Kind, name string) error { return e.options.Missing(kind, name) }

func (r *run) query(lookup string, terms any) (any, error) {
	terms, err := r.keep(terms)
	if err != nil {
		return nil, err
	}
	list, ok := value.List(r.contents(terms))
	if !ok {
		list = []any{terms}
	}
	var kept []any
	for _, term := range list {
		if term, err = r.keep(term); err != nil {
			return nil, err
		}
		if term != Omit {
			kept = append(kept, term)
		}
	}
	found, err := r.apply(Lookup, lookup, arguments{list: kept})
	if err == nil {
		found, err = r.store(found)
	}
	if err != nil || isList(found) {
		return found, err
	}
	return List([]any{found}), nil
}
