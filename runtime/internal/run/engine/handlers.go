package engine

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/runtime/internal/base/event"
	"github.com/drover-run/drover/runtime/internal/lang"
	"github.com/drover-run/drover/runtime/internal/load/playbook"
	"github.com/drover-run/drover/runtime/internal/run/sched"
	"github.com/drover-run/drover/runtime/internal/run/task"
)

// A handlerTable is a play's handlers in the order in which they run. Includes add
// to the latest by making a new one, so hosts read without a lock.
type handlerTable struct {
	handlers      []*handler
	last          handlerSet
	ranks, groups int // given out so far
	// included is the furthest step that has included each set. All tables share it.
	included map[handlerSet]sched.Step
	index    *handlerIndex // of the latest table
}

// A handlerSet is the handlers that an include brings. Where their names are templates,
// it brings another set whenever those come out differently. Where one has no name, so
// that no later one can replace it, it does so each time.
type handlerSet struct {
	first *playbook.Task
	names string
}

type handler struct {
	set    handlerSet
	task   *playbook.Task
	blocks []*playbook.Task // around it, outermost first
	base   *frame           // around those
	rank   int              // grows along the table, and is never given again
	// group numbers the runs of handlers written side by side. Of two with one
	// name, the later group's wins, and within a group the first.
	group int
	// name is a templated one, once it has been worked out.
	name atomic.Pointer[string]
}

func newHandlerTable(list []*playbook.Task, base *frame) *handlerTable {
	t := &handlerTable{included: map[handlerSet]sched.Step{}, index: new(handlerIndex)}
	t.add(handlerSet{}, list, nil, base)
	t.index.replace(nil, t.handlers)
	return t
}

// with puts a set at the end, where it beats all others, unless another host has
// included it at this step or a later one.
func (t *handlerTable) with(set handlerSet, step sched.Step, list []*playbook.Task, base *frame) *handlerTable {
	before, known := t.included[set]
	if known && step <= before {
		return t
	}
	t.included[set] = sched.Step(strings.Clone(string(step))) // so that the caller's stays off the heap
	if t.last == set {
		return t
	}
	next := *t
	var gone []*handler
	if next.last = set; known {
		next.handlers = slices.DeleteFunc(slices.Clone(t.handlers), func(h *handler) bool {
			if h.set == set {
				gone = append(gone, h)
			}
			return h.set == set
		})
	}
	kept := len(next.handlers)
	next.add(set, list, nil, base)
	t.index.replace(gone, next.handlers[kept:])
	return &next
}

func (t *handlerTable) add(set handlerSet, list, blocks []*playbook.Task, base *frame) {
	t.groups++
	for _, entry := range list {
		if entry.Block == nil {
			t.handlers = append(t.handlers, &handler{set: set, task: entry, blocks: blocks, base: base, rank: t.ranks, group: t.groups})
			t.ranks++
			continue
		}
		t.add(set, entry.Block.Body, append(slices.Clip(blocks), entry), base)
		t.groups++
	}
}

// frame returns the frame that the handler stands in, on top of base. For an errand, only
// what is written among the handlers can have a failure ignored: the play's or a role's
// tolerance would make every health check pass, and every rollback succeed.
func (h *handler) frame(base *frame, errand bool) *frame {
	f := base.with()
	f.handler = true
	if h.set == (handlerSet{}) && h.role() == nil {
		f.keywords = new(*f.keywords)
		f.keywords.When = nil // import_playbook's, which spares the play's own handlers
	}
	if errand {
		f.ignoreNothing()
	}
	for _, block := range h.blocks {
		if f = f.enter(block); errand && block.Block.Role != nil {
			f.ignoreNothing()
		}
	}
	return f
}

// role returns the role whose handler h is, or nil.
func (h *handler) role() (role *playbook.Role) {
	for _, block := range h.blocks {
		role = cmp.Or(block.Block.Role, role)
	}
	return role
}

// pendingHandlers is one host's side of the table.
type pendingHandlers struct {
	names map[string]bool       // notified, and not looked up yet
	due   []*handler            // by rank
	dueTo map[*handler][]string // the names that made each due
	// bases holds the frame in which this host last included each set.
	bases    map[handlerSet]*frame
	flushing bool
}

func (p *pendingHandlers) base(h *handler) *frame { return cmp.Or(p.bases[h.set], h.base) }

// add makes handlers due, in no order yet.
func (p *pendingHandlers) add(name string, handlers []*handler) {
	if p.dueTo == nil {
		p.dueTo = map[*handler][]string{}
	}
	for _, h := range handlers {
		p.due, p.dueTo[h] = append(p.due, h), append(p.dueTo[h], name)
	}
}

// adopt gives the play the handlers of roles that the host included in f, at a step.
func (c *cursor) adopt(blocks []*playbook.Task, f *frame, step sched.Step) {
	if len(blocks) == 0 {
		return
	}
	set := handlerSet{first: blocks[0]}
	for _, block := range blocks {
		set.names += c.varyingNames(f, block, step)
	}
	if c.pending.bases == nil {
		c.pending.bases = map[handlerSet]*frame{}
	}
	c.pending.bases[set] = f
	c.play.additions.addHandlers(set, step, blocks, f)
}

// varyingNames joins what the names of handlers in t come to, if they are templates.
// The step stands in for the name of a listener that has none.
func (c *cursor) varyingNames(f *frame, t *playbook.Task, step sched.Step) (names string) {
	switch {
	case t.Block != nil:
		f = f.enter(t)
		for _, inner := range t.Block.Body {
			names += c.varyingNames(f, inner, step)
		}
	case t.Name == nil && len(t.Listen) > 0:
		names = string(step) + "\x00"
	case !lang.Constant(t.Name):
		names = title(c.play.evaluator(c.ctx, f.enter(t)), t.Name) + "\x00"
	}
	return names
}

// notify notes a task's notifications, and reports whether the run goes on.
func (c *cursor) notify(t *playbook.Task, names []string) bool {
	for _, name := range names {
		if c.pending.names[name] {
			continue
		}
		if len(c.findHandlers(name)) > 0 {
			if c.pending.names == nil {
				c.pending.names = map[string]bool{}
			}
			c.pending.names[name] = true
			c.run.emit(event.Notified{Handler: name, Host: c.host.Name})
			continue
		}
		c.warnOfUnusable()
		missing := problem.At(t.Pos, "The requested handler '%s' was not found in either the main handlers list nor in the listening handlers list", name).
			Fix("define it, or correct notify").Suggest(name, c.handlerNames)
		if c.run.project.Settings.ErrorOnMissingHandler {
			c.batch.abort(missing)
			return false
		}
		c.run.warn(missing.Error())
	}
	return true
}

// handlerNames yields all that can be notified.
func (c *cursor) handlerNames(yield func(string) bool) {
	for _, h := range c.play.additions.handlers.Load().handlers {
		own, _ := c.handlerName(h)
		for _, name := range append([]string{own}, h.task.Listen...) {
			if !yield(name) {
				return
			}
		}
	}
}

// findHandlers returns the handler with a name and all that listen to it. "ROLE : " may
// come before either.
func (c *cursor) findHandlers(name string) (found []*handler) {
	winners := map[string]*handler{}
	claim := func(key string, h *handler) {
		if old := winners[key]; old == nil || old.group < h.group {
			winners[key] = h
		}
	}
	for _, h := range c.play.additions.handlers.Load().index.candidates(name) {
		own, role := c.handlerName(h)
		answers := func(to string) bool {
			return name == to || role != nil && (name == role.Name+" : "+to || name == role.ShortName()+" : "+to)
		}
		if own != "" && answers(own) {
			claim("", h)
		}
		switch {
		case !slices.ContainsFunc(h.task.Listen, answers):
		case own == "":
			found = append(found, h)
		default:
			claim(own, h)
		}
	}
	return slices.AppendSeq(found, maps.Values(winners))
}

func (c *cursor) handlerName(h *handler) (string, *playbook.Role) {
	role := h.role()
	if name, settled := h.settledName(); settled {
		return name, role
	}
	e := c.handlerEvaluator(h)
	name := e.Text("name", h.task.Name, "")
	if e.Err != nil {
		return title(e, h.task.Name), role // a later include may define what it lacks
	}
	h.name.Store(&name)
	return name, role
}

// handlerEvaluator has no host, since all hosts know a handler by one name.
func (c *cursor) handlerEvaluator(h *handler) task.Evaluator {
	return c.play.evaluator(c.ctx, h.frame(c.pending.base(h), false).enter(h.task))
}

// warnOfUnusable tells of the handlers that a missing name may have been meant for.
func (c *cursor) warnOfUnusable() {
	for _, h := range c.play.additions.handlers.Load().handlers {
		e := c.handlerEvaluator(h)
		if e.Text("name", h.task.Name, ""); e.Err != nil && len(h.task.Listen) == 0 {
			c.run.warn(fmt.Sprintf("Handler '%v' is unusable, since its name is worked out without a host: %v", written(h.task.Name), e.Err))
		}
	}
}

// flush runs the host's notified handlers, once each and in the table's order. One
// that is notified by a handler after it waits for the next flush, as do all after
// one that fails.
func (c *cursor) flush(step sched.Step) flow {
	p := &c.pending
	if p.flushing {
		return onward
	}
	p.flushing = true
	defer func() { p.flushing = false }()

	for rank := 0; rank < c.play.additions.handlers.Load().ranks; {
		if len(p.names) > 0 {
			for name := range p.names {
				p.add(name, c.findHandlers(name))
			}
			slices.SortFunc(p.due, func(a, b *handler) int { return a.rank - b.rank })
			p.due, p.names = slices.Compact(p.due), nil
		}
		i, _ := slices.BinarySearchFunc(p.due, rank, func(h *handler, rank int) int { return h.rank - rank })
		if i == len(p.due) {
			break
		}
		h := p.due[i]
		copy(p.due[1:], p.due[:i]) // few, if any, wait before it
		p.due, rank = p.due[1:], h.rank+1
		if c.errand != nil && !c.errand.first(h) {
			continue
		}
		f := h.frame(p.base(h), c.errand != nil)
		f.nest = &Nest{Task: h.task, Part: InHandler, Notified: p.dueTo[h]}
		delete(p.dueTo, h)
		if next := c.task(f, step.Child(h.rank), h.task); next != onward {
			return next
		}
	}
	return onward
}
