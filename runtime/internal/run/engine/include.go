package engine

import (
	"errors"
	"slices"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/base/config"
	"github.com/drover-run/drover/runtime/internal/base/event"
	"github.com/drover-run/drover/runtime/internal/base/trait"
	"github.com/drover-run/drover/runtime/internal/load/playbook"
	"github.com/drover-run/drover/runtime/internal/run/sched"
	"github.com/drover-run/drover/runtime/internal/run/task"
)

// maxIncludes bounds how deeply includes nest. A file that includes itself is a
// common way to loop, so a cycle is no error until it gets this far.
const maxIncludes = 1000

// An inclusion is one file or role that a host is about to enter.
type inclusion struct {
	*playbook.Included
	name    string
	role    bool             // or else a file
	exposed []*playbook.Role // those whose variables the play is to see
	item    task.Item
	label   any
	frame   *frame
	rank    int // its place among what all hosts include at this step
}

// A refusal is a fault in what an include brings in. It ends the run as it would in
// the playbook itself: a rescue is there for a host's failure, not for a slip of the pen.
type refusal struct{ error }

func (r refusal) Unwrap() error { return r.error }

// refuse makes a refusal of a load's error, unless that is only of a missing file or role.
func refuse(err error) error {
	if faults, ok := errors.AsType[playbook.Problems](err); ok && faults.Missing() {
		return err
	}
	return refusal{err}
}

// resolveIncludes loads what an include asks for. If that is missing, the outcome
// becomes a failure. The error is a [refusal].
func (c *cursor) resolveIncludes(f *frame, traits trait.Set, work *task.Work, out *task.Outcome) ([]inclusion, error) {
	t, directives := work.Task, out.Directives
	if len(directives) == 0 || traits.Has(trait.Steers) {
		return nil, nil
	}
	load := c.loadTasks
	if traits.Has(trait.IncludesRole) {
		load = c.loadRole
	}
	list := make([]inclusion, len(directives))
	for i, d := range directives {
		var err error
		switch {
		case f.includes >= maxIncludes:
			err = problem.New("includes nest more than %d deep here", maxIncludes).
				Fix("if a file includes itself, give it a condition that ends the cycle, or use until on a block")
		case i > 0 && value.Equal(d.Args, directives[i-1].Args):
			list[i] = list[i-1]
		default:
			if list[i], err = load(f, t, d.Args); err != nil {
				break
			}
			if err = c.run.checkIncluded(list[i].Included); err != nil {
				err = refusal{err}
			}
		}
		if _, refused := errors.AsType[refusal](err); refused {
			return nil, err
		}
		if err != nil {
			failure := c.run.runner.Fail(c.ctx, work, problem.Locate(t.Pos, err))
			// As in Ansible, ignore_errors does not excuse what could not be loaded.
			failure.Ignored, failure.Began, failure.Took = false, out.Began, out.Took
			*out = *failure
			return nil, nil
		}
		list[i].item, list[i].label, list[i].rank = d.Item, d.Label, i
	}
	c.host.countIncludes(len(list))
	return list, nil
}

func (c *cursor) loadTasks(f *frame, t *playbook.Task, args value.Dict) (inclusion, error) {
	name, _ := args.At("file").(string)
	if name == "" {
		return inclusion{}, problem.New("include_tasks has no file to include")
	}
	in := f.with(t.Vars).context(c.play)
	path, err := c.run.project.Loader.FindTasks(name, t, in)
	if err != nil {
		return inclusion{}, err
	}
	included, err := c.run.project.Loader.Tasks(c.ctx, name, path, in)
	if err != nil {
		return inclusion{}, refuse(err)
	}
	return inclusion{Included: included, name: path, exposed: included.Roles}, nil
}

func (c *cursor) loadRole(f *frame, t *playbook.Task, args value.Dict) (inclusion, error) {
	e, _ := c.evaluator(f)
	text := func(name string) string { return e.Text(name, args.At(name), "") }
	ref := playbook.RoleRef{
		Pos: t.Pos, Name: text("name"),
		TasksFrom: text("tasks_from"), VarsFrom: text("vars_from"),
		DefaultsFrom: text("defaults_from"), HandlersFrom: text("handlers_from"),
		AllowDuplicates: e.Bool("allow_duplicates", args.At("allow_duplicates"), true),
		Validate:        e.Bool("rolespec_validate", args.At("rolespec_validate"), true),
	}
	// Only a private_role_vars that was set to false opens included roles too.
	open := !c.run.project.Settings.PrivateRoleVars && c.run.project.Settings.Origin("private_role_vars") != config.FromDefault
	public, rescuable := e.Bool("public", args.At("public"), open), e.Bool("rescuable", args.At("rescuable"), true)
	if e.Err != nil {
		return inclusion{}, e.Err
	}
	if ref.Name == "" {
		return inclusion{}, problem.New("'name' is a required field for include_role.")
	}
	included, err := c.run.project.Loader.Role(c.ctx, ref, f.with(t.Vars).context(c.play))
	if err != nil && !rescuable {
		return inclusion{}, refusal{err}
	} else if err != nil {
		return inclusion{}, refuse(err)
	}
	in := inclusion{Included: included, name: ref.Name, role: true, exposed: included.Roles}
	if public {
		in.exposed = append(slices.Clip(included.Roles), included.Tasks[0].Block.Role)
	}
	return in, nil
}

// include runs what an include loaded. Those tasks inherit from the frame around
// the include, and from its apply, but of the include itself only its variables.
func (c *cursor) include(outer *frame, step sched.Step, work *task.Work, list []inclusion) flow {
	t := work.Task
	if len(c.party.cursors) == 1 {
		for _, in := range list {
			c.announce(work.Info, in, []string{c.host.Name})
		}
	} else {
		m := c.party.meetings.find(step)
		m.mu.Lock()
		m.includes.join(c.seat.Index(), c.host.Name, list)
		m.mu.Unlock()
		if next := c.enter(outer, t, c.joint(step.Child(meetPart))); next != onward {
			return next
		}
		m.mu.Lock()
		for _, g := range m.includes.rank() {
			c.announce(work.Info, g.inclusion, g.hosts)
		}
		m.mu.Unlock()
	}

	inner := outer.with(t.Vars)
	inner.nest = &Nest{Task: t, Part: InInclude, Outer: outer.nest}
	inner.includes++
	inner.digest = inner.world.DigestTask(inner.digest, t)
	if t.Action.Apply != nil && list[0].role {
		// Its apply is evaluated for every item before the first can change a variable.
		for i, in := range list {
			list[i].frame = c.includedFrame(inner, t, in)
		}
	}
	for _, in := range list {
		if in.frame == nil {
			in.frame = c.includedFrame(inner, t, in)
		}
		inside := step.Child(innerPart).Child(in.rank)
		c.play.additions.expose(in.exposed)
		c.adopt(in.Handlers, in.frame, inside)
		if next := c.tasks(in.frame, inside, in.Tasks); next != onward {
			return next
		}
	}
	return onward
}

// includedFrame adds an item and an include's apply to f.
func (c *cursor) includedFrame(f *frame, t *playbook.Task, in inclusion) *frame {
	if in.item.Looped() {
		f = f.with(in.item.Layer(t.Pos))
	}
	inner, apply := f, t.Action.Apply
	if apply != nil {
		inner = f.enter(apply)
	}
	if !in.role {
		return inner
	}
	inner.identity = in.identity(t)
	if apply != nil {
		// As in Ansible, neither the role's variables nor its loops change what these mean.
		e, _ := c.evaluator(f)
		keywords, layer := e.Pin(apply)
		inner.keywords, inner.vars = new(task.Inherit(f.keywords, &keywords)), f.vars.With(layer)
	}
	return inner
}

// identity tells one use of an included role from another: by its vars, and its item.
func (in inclusion) identity(t *playbook.Task) string {
	switch {
	case !in.item.Looped():
		return t.Action.Identity
	case in.Tasks[0].Block.Role.AllowDuplicates:
		return t.Action.Identity + " in a loop" // it runs anyhow, so no key is kept for each item
	}
	return t.Action.Identity + " for " + value.Repr(in.item.Value())
}

func (c *cursor) announce(t *event.Task, in inclusion, hosts []string) {
	if c.track.Replaying() {
		return
	}
	c.run.emit(event.Included{Task: t, Name: in.name, Hosts: hosts, Looped: in.item.Looped(), Label: in.label})
}

// An includeOrder lines up what different hosts include at one step. Hosts that
// include the same thing with the same item get the same rank, and so the same
// steps inside it. Ranks rise in the order of hosts, and of each host's items.
type includeOrder struct {
	joined []joiner   // not ranked yet
	ranks  value.Dict // by name and item: the list of ranks given to it, rising
	next   int
}

type joiner struct {
	index int
	host  string
	list  []inclusion
}

// A group is the hosts that enter one inclusion together.
type group struct {
	inclusion
	hosts []string
}

func (o *includeOrder) join(index int, host string, list []inclusion) {
	o.joined = append(o.joined, joiner{index, host, list})
}

// rank ranks the lists of all who have joined since it was last called. In lockstep
// that is every host, at the first call.
func (o *includeOrder) rank() []*group {
	slices.SortFunc(o.joined, func(a, b joiner) int { return a.index - b.index })
	byRank := map[int]*group{}
	var groups []*group
	for _, j := range o.joined {
		last := -1
		for i := range j.list {
			in := &j.list[i]
			in.rank = o.after(last, value.Tuple{in.name, in.item.Value()})
			last = in.rank
			if byRank[last] == nil {
				byRank[last] = &group{inclusion: *in}
				groups = append(groups, byRank[last])
			}
			byRank[last].hosts = append(byRank[last].hosts, j.host)
		}
	}
	o.joined = nil
	slices.SortFunc(groups, func(a, b *group) int { return a.rank - b.rank })
	return groups
}

// after returns key's first rank above last, making a new one if it has none.
func (o *includeOrder) after(last int, key any) int {
	ranks, _ := o.ranks.At(key).([]int)
	if i, _ := slices.BinarySearch(ranks, last+1); i < len(ranks) {
		return ranks[i]
	}
	o.ranks = o.ranks.Set(key, append(ranks, o.next))
	o.next++
	return o.next - 1
}
