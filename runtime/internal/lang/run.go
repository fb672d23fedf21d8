package lang

import (
	"context"
	"fmt"
	"sync"

	"github.com/expr-lang/expr/vm"

	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/base/outside"
	"github.com/drover-run/drover/runtime/internal/base/secret"
)

// The limits on one evaluation.
const (
	maxDepth = 500        // variables, macros, files and containers within each other
	maxSteps = 20_000_000 // loop iterations, calls and members evaluated
)

// pollEvery is how many steps pass between looks at the context.
const pollEvery = 1024

// A limitError ends the evaluation, whatever a lookup's errors option says.
type limitError string

func (e limitError) Error() string { return string(e) }

var (
	errTooDeep = limitError(fmt.Sprintf("Recursive loop detected in template: a variable, macro or file refers to itself, "+
		"or they nest more than %d deep, which is the limit", maxDepth))
	errTooLong = limitError(fmt.Sprintf("the evaluation takes more than %d steps, which is the limit", maxSteps))
)

// A run is the state of one evaluation. Runs are pooled along with their stacks,
// so that evaluating allocates little but the result.
type run struct {
	frame
	engine       *Engine
	ctx          context.Context
	depth, steps int
	nextPoll     int // the step at which to look at ctx

	operands []any  // of the operations under way
	text     []byte // of the outputs under way, the innermost last
	failure  error  // why the machine stopped
	machines stack[vm.VM]
	calls    stack[Call]
	memos    stack[memo]
}

// A frame is the state of one template. Reading a variable that is itself a
// template begins another.
type frame struct {
	scope  Scope
	locals *locals
	out    output
	doc    *document
	folder string // of the template file, if it is one
	// memo keeps each variable at one value for the whole template.
	memo    *memo
	mutable bool
	boxes   map[string]any   // the variables that a mutable template has read
	loaded  map[string]*unit // the files that it has included
}

// A stack lends out values that keep their buffers from one use to the next.
type stack[T any] struct {
	all  []*T
	used int
}

func (s *stack[T]) push() *T {
	if s.used == len(s.all) {
		s.all = append(s.all, new(T))
	}
	s.used++
	return s.all[s.used-1]
}

func (s *stack[T]) pop() { s.used-- }

var runs = sync.Pool{New: func() any { return new(run) }}

// depthKey carries the depth through a lookup, which may start a run of its own.
type depthKey struct{}

func (e *Engine) start(ctx context.Context, s Scope) *run {
	r, _ := runs.Get().(*run)
	r.engine, r.ctx, r.scope, r.steps, r.nextPoll = e, ctx, s, 0, pollEvery
	r.depth, _ = ctx.Value(depthKey{}).(int)
	return r
}

// finish ends the run and makes err fit to show. t is what was evaluated, or nil.
func (r *run) finish(t *Template, err error) error {
	if err != nil {
		return report(t, err) // r's stacks may be half unwound, so it is not used again
	}
	r.leaveFrame(frame{})
	const worthKeeping = 64 << 10
	if r.ctx = nil; cap(r.text) <= worthKeeping {
		runs.Put(r)
	}
	return nil
}

func (r *run) leaveFrame(outer frame) {
	if r.memo != nil {
		r.memo.clear()
		r.memos.pop()
	}
	r.frame = outer
}

// tick counts one step of work.
func (r *run) tick() error {
	r.steps++
	switch {
	case r.steps > maxSteps:
		return errTooLong
	case r.steps >= r.nextPoll:
		r.nextPoll = r.steps + pollEvery
		return r.ctx.Err()
	}
	return nil
}

// spend counts as steps the size of v, which came from next to nothing. Otherwise
// a short loop of ranges or repetitions could fill all memory.
func (r *run) spend(v any, err error) (any, error) {
	const bytesPerStep = 16 // as much as a list's item takes
	if text, ok := v.(string); ok {
		r.steps += len(text) / bytesPerStep
	} else if items, ok := value.List(v); ok {
		r.steps += len(items)
	}
	if err == nil {
		err = r.tick()
	}
	return v, err
}

// descend counts one level of recursion. If it succeeds, call ascend afterwards.
func (r *run) descend() error {
	if r.depth >= maxDepth {
		return errTooDeep
	}
	if err := r.tick(); err != nil {
		return err
	}
	r.depth++
	return nil
}

func (r *run) ascend() { r.depth-- }

// resolve evaluates v far enough to tell what it is. A list or a dict may still
// have members that are not. A missing variable gives an [Undefined], not an error.
func (r *run) resolve(v any) (any, error) {
	v, err := r.keep(v)
	return unwrap(v), err
}

// keep is [run.resolve] for a value that is only handed on: escaped or marked text stays so.
func (r *run) keep(v any) (any, error) {
	switch v := v.(type) {
	case *Template:
		return r.recall(v)
	case *deferred:
		if v.secret {
			secret.Touch(r.ctx)
		}
		if v.doubt != nil {
			outside.Meet(r.ctx, *v.doubt)
		}
		got, err := v.get()
		if err != nil {
			return orUndefined(nil, err)
		}
		return r.keep(got)
	case *bound:
		if v.scope != nil {
			got, err := r.within(v.scope, v.v)
			if err != nil {
				return nil, err
			}
			v.v, v.scope = got, nil
		}
		return v.v, nil
	case *box:
		return r.open(v)
	}
	return v, nil
}

// recall evaluates t in a frame of its own, unless the current frame has already.
func (r *run) recall(t *Template) (any, error) {
	if v, ok := r.memo.get(t); ok {
		return v, nil
	}
	if err := r.descend(); err != nil {
		return nil, err
	}
	outer := r.frame
	r.frame = frame{scope: r.scope}
	v, err := orUndefined(r.template(t))
	r.leaveFrame(outer)
	r.ascend()
	if err != nil {
		return nil, err
	}
	if r.memo == nil {
		r.memo = r.memos.push()
	}
	r.memo.put(t, v)
	return v, nil
}

// within resolves v in the scope s, which its members then remember.
func (r *run) within(s Scope, v any) (any, error) {
	if Evaluated(v) {
		return v, nil
	}
	outer := r.frame
	r.frame = frame{scope: s}
	v, err := r.keep(v)
	r.leaveFrame(outer)
	return bind(v, s), err
}

// variable reads a template's own variable, or else the scope's, or else a global.
func (r *run) variable(name string, at site, globals map[string]any) (any, error) {
	v, found, sealed := r.locals.find(name)
	if found {
		return v, nil
	}
	if !sealed {
		if v, ok := r.boxes[name]; ok {
			return v, nil
		}
		if v, ok := r.scope.Lookup(name); ok {
			return r.fromScope(name, v)
		}
	}
	if v, ok := globals[name]; ok {
		return v, nil
	}
	return Undefined{&miss{site: at, key: name, scope: r.scope, locals: r.locals}}, nil
}

func (r *run) fromScope(name string, v any) (any, error) {
	v, err := r.keep(v)
	if err != nil || !r.mutable {
		return v, err
	}
	if r.boxes == nil {
		r.boxes = map[string]any{}
	}
	v = boxed(v)
	r.boxes[name] = v
	return v, nil
}

// locals are the variables that a template sets in one loop, macro or file.
type locals struct {
	parent *locals
	set    []local
	// sealed hides the playbook's variables, for a file loaded without context.
	sealed bool
}

type local struct {
	name string
	v    any
}

func (l *locals) find(name string) (v any, found, sealed bool) {
	for ; l != nil; l = l.parent {
		for _, entry := range l.set {
			if entry.name == name {
				return entry.v, true, false
			}
		}
		sealed = l.sealed
	}
	return nil, false, sealed
}

func (l *locals) put(name string, v any) {
	for i := range l.set {
		if l.set[i].name == name {
			l.set[i].v = v
			return
		}
	}
	l.set = append(l.set, local{name, v})
}

// under runs f with l as the innermost variables.
func (r *run) under(l *locals, f func() error) error {
	outer := r.locals
	r.locals = l
	err := f()
	r.locals = outer
	return err
}
