package playbook

import (
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/base/trait"
	"github.com/drover-run/drover/runtime/internal/lang"
	"github.com/drover-run/drover/runtime/internal/load/source"
)

// taskFile loads the tasks of a file that was named at from.
func (b *builder) taskFile(path string, from problem.Pos, at place) []*Task {
	if b.cycle(at.files, path, from) {
		return nil
	}
	at.files = extend(at.files, path)
	root, err := b.Reader.File(path)
	if err != nil {
		b.report(from, err)
		return nil
	}
	list := b.section(root, "tasks")
	if !isEmpty(list) && list.Kind != source.List {
		b.add(problem.At(list.Pos, "a task file must be a list of tasks, not %s", list.Describe()).Fix(`start each task with "- "`))
		return nil
	}
	if isEmpty(list) {
		return nil
	}
	return b.taskList(list.Items, at)
}

// isEmpty reports whether n is nothing, or an empty map, list or text.
func isEmpty(n *source.Node) bool {
	return n.Null() || len(n.Fields)+len(n.Items) == 0 && (n.Kind != source.Scalar || n.Scalar == "")
}

func (b *builder) taskList(nodes []*source.Node, at place) []*Task {
	var tasks []*Task
	for _, n := range nodes {
		switch {
		case !b.spend(n.Pos):
			return tasks
		case n.Null() && n.Syntax == lang.Jinja: // a dash whose task is commented out
		case n.Kind != source.Map:
			b.add(problem.At(n.Pos, "a task must be a map, not %s", n.Describe()).Fix(`give it an action and its arguments, as in "command: uptime"`))
		case n.Field("block") != nil || n.Field("rescue") != nil || n.Field("always") != nil:
			tasks = append(tasks, b.block(n, at))
		default:
			tasks = append(tasks, b.task(n, at))
		}
	}
	return tasks
}

func (b *builder) blockGrammar(t *Task, n *source.Node, at place) grammar {
	return b.step(t, n, at).with(b.repetition(t, n), grammar{
		"notify": anything(&t.Notify), "block": later, "rescue": later, "always": later,
	})
}

func (b *builder) block(n *source.Node, at place) *Task {
	t := &Task{Pos: n.Pos, Block: &Block{}}
	g := b.blockGrammar(t, n, at)
	for _, f := range g.read(n) {
		p := unknownKeyword(f, g, "a block")
		if b.Actions.Has(f.Name()) {
			p.Fix("it is an action: make it one of the tasks under block")
		}
		b.add(p)
	}
	if n.Field("block") == nil {
		b.add(problem.At(n.Pos, "rescue and always need a block beside them").Fix("put the tasks that may fail under block, in the same entry"))
	}
	if at.notified {
		idle := b.noEffect("a block of handlers", "move the block to a file, and make an include_tasks of that the handler")
		grammar{"rescue": idle, "always": idle, "loop": idle, "until": idle, "retries": idle}.read(n)
	}
	if at.handlers && !at.notified && n.Syntax == lang.Jinja { // Ansible runs only the block itself
		idle := b.noEffect("a block in a file that a handler includes", "make its tasks handlers of their own, or flush the handlers inside a block")
		grammar{"rescue": idle, "always": idle}.read(n)
		n = without(n, "rescue", "always")
	}
	if t.Loop != nil && t.Loop.Parallel != nil {
		b.add(problem.At(n.Field("loop_control").Pos, "a block's items cannot run in parallel").Fix("put the loop on each of its tasks"))
	}
	b.checkTask(t, n, at)

	at = at.inside(t)
	guarded, afterFailure := at, at
	afterFailure.conditional = true
	guarded.handled = at.handled || len(b.list(n, "rescue")) > 0
	t.Block.Body = b.taskList(b.list(n, "block"), guarded)
	t.Block.Rescue = b.taskList(b.list(n, "rescue"), afterFailure)
	t.Block.Always = b.taskList(b.list(n, "always"), at)
	return t
}

func (b *builder) taskGrammar(t *Task, n *source.Node, at place) grammar {
	g := b.step(t, n, at).with(b.repetition(t, n), grammar{
		"notify":       anything(&t.Notify),
		"register":     b.register(t),
		"changed_when": b.conditions(&t.ChangedWhen),
		"failed_when":  b.conditions(&t.FailedWhen),
		"async":        b.number(&t.Async),
		"poll":         b.number(&t.Poll),
		"args":         later,
	})
	if at.handlers {
		g["listen"] = func(f source.Field) { t.Listen = b.names(f) }
	}
	return g
}

func (b *builder) task(n *source.Node, at place) *Task {
	t := &Task{Pos: n.Pos}
	defer func(before int) { t.Faulty = b.faults > before }(b.faults)
	g := b.taskGrammar(t, n, at)
	rest := g.read(n)
	b.checkTask(t, n, at)
	inner := at.inside(t)
	c, ok := b.findCall(n, rest, g, b.fate(t, inner), inner)
	if !ok {
		return t
	}
	if c.local {
		t.DelegateTo = "localhost"
	}
	t.Action = &Action{Name: c.spec.Name, Written: c.written}
	t.SeesItself = seesItself(t)
	if c.late != nil {
		t.Action.Late = b.lateAction(t, n, c, g, inner)
		return t
	}
	if (t.Loop != nil || t.Register != "" || t.Projections != nil) && c.spec.Traits.Has(trait.Steers) && n.Syntax == lang.Jinja {
		t.Loop, t.Register, t.Projections = nil, "", nil
		b.warn(problem.At(t.Pos, "a loop and register have no effect on meta").Fix("remove them; a loop can go on a block around the task").Error())
	}
	b.readArguments(t, n, c, g, inner)

	switch {
	case c.spec.Traits.Has(trait.Imports):
		b.expandImport(t, n, c.spec, inner)
	case c.spec.Traits.Has(trait.Includes):
		b.checkInclude(t, n, c.spec, at)
	}
	b.mayHaveEnded = b.mayHaveEnded || t.Action != nil && mayEnd(t.Action, c.spec.Traits)
	return t
}

// Values returns what may hold templates among a task's keywords, but for its name.
func (t *Task) Values() []any {
	values := slices.Concat(t.values(), t.ChangedWhen, t.FailedWhen, []any{t.Async, t.Poll})
	for name := range t.Projections.Names() {
		values = append(values, t.Projections[name].Value)
	}
	if l := t.Loop; l != nil {
		values = slices.Concat(values, l.BreakWhen, []any{l.Items, l.Var, l.IndexVar, l.Label, l.Pause, l.Parallel})
	}
	if r := t.Retry; r != nil {
		values = slices.Concat(values, r.Until, []any{r.Retries, r.Delay})
	}
	return values
}

func (b *builder) hasLookup(withName string) bool {
	_, ok := b.Library.Find(lang.Lookup, strings.TrimPrefix(withName, "with_"))
	return ok
}

func (b *builder) loopKeywords() iter.Seq[string] {
	return func(yield func(string) bool) {
		for name := range b.Library.Names(lang.Lookup) {
			if !yield("with_" + name) {
				return
			}
		}
	}
}

// repetition reads n's loop and retries, and returns the keys that those take.
func (b *builder) repetition(t *Task, n *source.Node) grammar {
	g := grammar{"loop": later, "loop_control": later, "until": later, "retries": later, "delay": later}
	for _, f := range n.Fields {
		if key := f.Name(); key == "loop" || strings.HasPrefix(key, "with_") {
			g[key] = later
			b.loop(t, f)
		}
	}
	if f, ok := field(n, "loop_control"); ok {
		b.loopControl(t, f)
	}
	var retry Retry
	grammar{"until": b.conditions(&retry.Until), "retries": b.number(&retry.Retries), "delay": b.number(&retry.Delay)}.read(n)
	if len(retry.Until) > 0 || retry.Retries != nil {
		t.Retry = &retry
	} else if f, ok := field(n, "delay"); ok && n.Syntax == lang.Expr {
		b.noEffect("a task that is not retried", "add until or retries")(f)
	}
	return g
}

func (b *builder) loop(t *Task, f source.Field) {
	lookup, isWith := strings.CutPrefix(f.Name(), "with_")
	text, isText := f.Text()
	switch {
	case f.Null() && !isWith:
	case f.Null():
		b.mistyped(f, "what to loop over")
	case t.Loop != nil:
		b.add(problem.At(f.Pos, "%s is this task's second loop", f.Name()).Fix("keep one, and put the other on a block around it"))
	case isWith && !b.hasLookup(f.Name()):
		if err := b.Lang.Missing(lang.Lookup, lookup); err != nil {
			b.postpone(f.Pos, err)
			t.Loop = &Loop{Items: f.Marked(), With: lookup}
			return
		}
		b.add(b.unquoted(problem.At(f.Pos, "%s: there is no lookup %q", f.Name(), lookup).
			Fix("use loop, with filters to make its list").Suggest(f.Name(), b.loopKeywords()), f, b.hasLookup))
	case isWith:
		t.Loop = &Loop{Items: f.Marked(), With: lookup}
	case isText && f.Syntax == lang.Expr && !strings.HasPrefix(strings.TrimSpace(text), "{{"):
		t.Loop = &Loop{Items: f.Condition()}
	default:
		t.Loop = &Loop{Items: f.Marked()}
	}
}

func (b *builder) loopGrammar(l *Loop) grammar {
	variable := func(into *any) func(source.Field) {
		return func(f source.Field) {
			b.scalar(into)(f)
			if f.Kind == source.Scalar && lang.Constant(*into) && !isIdentifier(value.Str(*into)) {
				fault := mistyped(f, "a variable's name")
				b.postpone(f.Pos, fault)
				*into = lang.Deferred(func() (any, error) { return nil, fault })
			}
		}
	}
	return grammar{
		"loop_var": variable(&l.Var), "index_var": variable(&l.IndexVar), "label": anything(&l.Label),
		"pause": b.number(&l.Pause), "parallel": b.number(&l.Parallel), "break_when": b.conditions(&l.BreakWhen),
		"extended": b.boolean(&l.Extended), "extended_allitems": b.boolean(&l.ExtendedAllItems),
	}
}

func (b *builder) loopControl(t *Task, f source.Field) {
	l := t.Loop
	if l == nil {
		l = &Loop{}
		if f.Syntax == lang.Expr {
			b.noEffect("a task without a loop", "add the loop above the loop_control table")(f)
		}
	}
	if f.Kind != source.Map {
		b.mistyped(f, "a map")
		return
	}
	g := b.loopGrammar(l)
	for _, unknown := range g.read(f.Node) {
		if slices.Contains(slippery, unknown.Name()) {
			b.add(misplaced(unknown, "loop_control"))
		} else {
			b.add(unknownKeyword(unknown, g, "loop_control"))
		}
	}
}

// A call is a task's action as it was written.
type call struct {
	spec    Spec
	written string
	late    any // written, if that is a template
	local   bool
	args    []*source.Node // each a map, or text; a later one wins
}

// findCall picks the action from among the keys that are not keywords.
func (b *builder) findCall(n *source.Node, rest []source.Field, g grammar, reach fate, at place) (call, bool) {
	var calls []call
	var unknown []source.Field
	var faults []*problem.Problem
	for _, f := range rest {
		c := call{written: f.Name(), args: []*source.Node{f.Node}}
		named := f.Key == "action" || f.Key == "local_action"
		if named {
			var ok bool
			if c, ok = b.namedCall(f); !ok {
				return call{}, false
			}
		}
		var fault *problem.Problem
		if c.late == nil {
			c.spec, fault = b.resolve(c.written, f.Pos, at)
		}
		if _, rejected := b.rejection(c.written, c.spec); fault != nil && !rejected && (c.spec.Module != nil || named) {
			// A host that gets here resolves the name again, and meets the same fault.
			b.ifReached(n, reach, func(b *builder) { b.add(fault) })
			c.late, fault = c.written, nil
		}
		if fault != nil {
			f.Key = c.written
			unknown, faults = append(unknown, f), append(faults, b.unquoted(fault, f, b.isAction))
		} else {
			calls = append(calls, c)
		}
	}
	switch {
	case len(calls) > 1:
		p := problem.At(n.Pos, "this task has two actions, %s and %s", calls[0].written, calls[1].written).Fix("give each a task of its own")
		if slices.Contains(calls[0].spec.Args, calls[1].written) {
			p.Fix("if %s is an argument, put it inside %s", calls[1].written, calls[0].written)
		}
		b.add(p)
		return call{}, false
	case len(calls) == 1:
		for _, f := range unknown {
			b.strayKey(f, calls[0], g)
		}
		return calls[0], true
	case len(unknown) == 0:
		b.add(problem.At(n.Pos, "this task has no action").Fix("give it one, such as command or copy, beside its name and not under another key"))
	}
	for i, f := range unknown {
		if len(unknown) > 1 && problem.Nearest(f.Name(), maps.Keys(g)) != "" {
			faults[i] = unknownKeyword(f, g, "a task")
		} else if f.Key == "hosts" {
			b.add(problem.At(f.Pos, "this is a play, where a task should be").Fix("bring in a playbook with import_playbook, beside the other plays"))
			break
		}
		b.add(faults[i])
	}
	return call{}, false
}

func (b *builder) strayKey(f source.Field, c call, g grammar) {
	p := unknownKeyword(f, g, "a task")
	switch {
	case slices.Contains(c.spec.Args, f.Name()):
		p.Fix("it is an argument: put it inside %s, or under args", c.written)
	case f.Key == "listen":
		p.Fix("only a handler can listen: move this task to handlers")
	default:
		p = b.unquoted(p, f, b.isAction)
	}
	b.add(p)
}

// namedCall reads action or local_action, whose value starts with the action's name.
func (b *builder) namedCall(f source.Field) (call, bool) {
	c := call{local: f.Key == "local_action"}
	line := f.Node
	if f.Kind == source.Map {
		line = f.Field("module")
		c.args = []*source.Node{without(f.Node, "module", "args")}
	}
	text, _ := line.Text()
	words, _ := splitWords(strings.TrimSpace(text), f.Syntax)
	if len(words) == 0 {
		b.add(problem.At(f.Pos, "%s does not name an action", f.Name()).Fix("write the action's name as the task's key, with its arguments inside"))
		return c, false
	}
	c.written = strings.TrimPrefix(words[0].text, "module=")
	if name := line.WithScalar(c.written).Value(); !lang.Constant(name) {
		c.late = name
	}
	rest := strings.TrimPrefix(strings.TrimSpace(text), words[0].text)
	c.args = append(c.args, line.WithScalar(strings.TrimSpace(rest)), f.Field("args"))
	return c, true
}

// without returns a map that lacks some of n's keys.
func without(n *source.Node, keys ...string) *source.Node {
	rest := n.WithScalar(nil)
	rest.Kind = source.Map
	rest.Fields = slices.DeleteFunc(slices.Clone(n.Fields), func(f source.Field) bool { return slices.Contains(keys, f.Name()) })
	return rest
}
