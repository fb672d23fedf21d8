package plan

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"sync"

	"github.com/drover-run/drover/hostfuncs"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/base/outside"
	"github.com/drover-run/drover/runtime/internal/base/secret"
	"github.com/drover-run/drover/runtime/internal/base/trait"
	"github.com/drover-run/drover/runtime/internal/record/plan/draft"
	"github.com/drover-run/drover/runtime/internal/run/task"
	"github.com/drover-run/drover/runtime/internal/target/connect"
	"github.com/drover-run/drover/sdk/abi"
	"github.com/drover-run/drover/transport"
)

// An attempt is an item's action, about to be planned.
type attempt struct {
	*entry
	it      *item
	act     task.Act
	perform task.Perform
	found   outside.Doubt // of its target
}

// Act finds out what an action would do.
func (e *entry) Act(ctx context.Context, a task.Act, perform task.Perform) (values value.Dict, err error) {
	it := e.item(a.Item)
	if a.Task == nil || a.Attempt > 0 { // it waits for someone, or for something
		if it.result = outside.Unknown; a.Attempt > 0 {
			it.asked = new(e.doubt(it).Or(outside.Doubt{Grade: outside.Unsettled, Why: "what it waits for"}))
		}
		return value.DictOf("changed", it.deed.kind != "" || it.deed.changes != nil), nil
	}
	if err := a.Reach(); err != nil {
		e.suspect(it, err)
		return values, err
	}
	w, d, target := e.track.w, &it.deed, a.Task.Target
	d.args, d.actor = a.Task.Args, e.actor(a.Item, target)
	if d.machine, d.address = w.machine(target); a.Task.Host != e.site.Host {
		d.on = a.Task.Host
	} else if e.site.Once && !w.batch.ordered && len(w.batch.Hosts) > 1 {
		it.Meet(outside.Doubt{Why: "which host comes to it first"})
	}
	a.Task.Project = &sources{Project: a.Task.Project, ctx: ctx, entry: e, it: it}
	ctx = transport.WithWitness(ctx, func(mark string) {
		w.locked(func() {
			if w.reached[d.actor.Account] = true; d.address != "" {
				w.marks[a.Task.Host] = mark
			}
		})
	})

	try := &attempt{entry: e, it: it, act: a, perform: perform}
	values, err = try.plan(ctx)
	it.asked = new(try.doubt())
	if it.asked.Grade > outside.Firm || d.kind != "" {
		d.call = callOf(a)
	}
	return values, err
}

func (e *entry) actor(item int, target hostfuncs.Target) draft.Actor {
	b := &e.track.w.batch
	by := draft.Actor{Step: fmt.Sprint(b.number, b.Batch, " ", e.site.Info.Step), Name: e.site.Host, Account: connect.Identity(target)}
	if loop := e.site.Task.Loop; loop != nil && loop.Parallel != nil {
		by.Name += " " + strconv.Itoa(item)
	}
	return by
}

// callOf tells an action's arguments, and where it runs, from any others.
func callOf(a task.Act) string {
	return fmt.Sprintf("%x", sha256.Sum256([]byte(value.Repr(a.Args))))
}

func (t *attempt) doubt() outside.Doubt {
	met, _ := t.met(t.it)
	return met.Or(t.found)
}

func (t *attempt) plan(ctx context.Context) (value.Dict, error) {
	a := t.act
	met, modal := t.met(t.it)
	switch {
	case a.Insists && met.Grade < outside.Unknown && !modal && !t.track.host.modal:
		return t.insist(ctx)
	case a.Python && a.Task.Check:
		t.it.result = outside.Unknown
		return value.DictOf("changed", false), nil
	case a.Python || a.Async:
		return t.unforeseen(ctx)
	}
	d, values, err := t.rehearse(ctx, t.it.deed.machine)
	if d.Opaque && ctx.Err() == nil {
		for _, c := range d.Changes {
			t.it.deed.paths = append(t.it.deed.paths, c.Path)
		}
		return t.judge(ctx)
	}
	if t.has(trait.Watches) {
		d.Observe()
	}
	failed := err != nil || value.Truthy(values.At("failed"))
	newest := t.has(trait.Installs) && (a.Task.Args.At("state") == "latest" || a.Task.Args.Has("upgrade")) // any new list of packages bears on it
	if t.found = d.Doubt(failed || newest); err != nil {
		t.found = t.found.Or(d.Behind()) // such as a login as a user that is only planned
	}
	t.know(d, values, failed)
	t.it.deed.changes, t.it.deed.relaxed = d.Changes, d.Unsettled()
	d.Commit(t.doubt())
	return values, err
}

// volatile are the facts that differ from one gathering to the next.
var volatile = []string{
	"ansible_date_time", "ansible_uptime_seconds", "ansible_loadavg", "ansible_memfree_mb", "ansible_swapfree_mb", "ansible_memory_mb", "ansible_mounts",
}

// sourcesOfFacts are the files on which facts rest that playbooks often change.
var sourcesOfFacts = map[string][]string{
	"/etc/hostname":    {"ansible_hostname", "ansible_nodename", "ansible_fqdn", "ansible_domain"},
	"/etc/hosts":       {"ansible_fqdn", "ansible_domain"},
	"/etc/resolv.conf": {"ansible_dns"},
}

// know notes which keys of a result are doubtful by themselves.
func (t *attempt) know(d *draft.Draft, values value.Dict, failed bool) {
	doubt := func(key string, d outside.Doubt) {
		if t.it.keys == nil {
			t.it.keys = map[string]outside.Doubt{}
		}
		t.it.keys[key] = d
	}
	for _, key := range d.Unknown {
		doubt(key, outside.Doubt{Grade: outside.Guessed, Why: "the " + key + " that " + t.title() + " finds"})
	}
	if !t.has(trait.GathersFacts) || failed || !values.Has("ansible_facts") {
		return
	}
	for _, name := range volatile {
		doubt(name, outside.Doubt{Grade: outside.Guessed, Why: "the fact " + name})
	}
	for _, path := range slices.Sorted(maps.Keys(sourcesOfFacts)) {
		if hidden := d.Hides(path, false); hidden.Grade > outside.Firm {
			for _, name := range sourcesOfFacts[path] {
				doubt(name, hidden)
			}
		}
	}
	// Nearly every task reads facts, and few commands change any but the local ones.
	if t.found = t.found.Or(d.Behind()); t.found.Grade > outside.Firm {
		doubt("ansible_local", t.found)
	}
	t.found = outside.Doubt{}
}

// rehearse runs the action against a draft of a machine.
func (t *attempt) rehearse(ctx context.Context, m *draft.Machine) (*draft.Draft, value.Dict, error) {
	r := &rehearsal{machine: m, actor: t.it.deed.actor}
	r.Begin(t.act.Task.Target) // in case the action never starts
	t.act.Task.Plan = r
	values, err := t.perform(ctx)
	t.act.Task.Plan = nil
	t.it.deed.local = t.it.deed.local || r.local
	t.conceal(ctx, r.draft)
	return r.draft, values, err
}

// A rehearsal is the [hostfuncs.Plan] of an action that is being planned.
type rehearsal struct {
	machine *draft.Machine
	actor   draft.Actor

	mu    sync.Mutex   // several modules may gather facts at once
	draft *draft.Draft // of its latest start
	local bool         // it was stopped before it could write on the controller
}

func (*rehearsal) Drafts() bool { return true }

func (r *rehearsal) Begin(target hostfuncs.Target) hostfuncs.Target {
	d := r.machine.Begin(r.actor, target)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.draft = d
	return d
}

func (r *rehearsal) Admit(op abi.Op) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	switch op.(type) {
	case *abi.Fetch, *abi.Run:
		r.local = true
	}
	r.draft.Stop()
	return draft.ErrOpaque
}

// judge asks an action whose doings are opaque whether it would change anything, in check mode.
func (t *attempt) judge(ctx context.Context) (value.Dict, error) {
	task, deed := t.act.Task, &t.it.deed
	if t.has(trait.TakesCommand|trait.Watches) || task.Check {
		return t.unforeseen(ctx)
	}
	task.Check = true
	d, values, err := t.rehearse(ctx, deed.machine)
	switch task.Check = false; {
	case err == nil && value.Truthy(values.At("failed")):
		deed.remark = "as things are now a check of it fails: " + message(values)
	case err == nil && !d.Opaque && !value.Truthy(values.At("skipped")):
		deed.kind, deed.judged, t.it.result = WillRun, true, outside.Guessed
		t.found = d.Doubt(false)
		return values, nil
	}
	return t.unforeseen(ctx)
}

// unforeseen is the outcome of an action that will run, to an end that nothing can tell.
func (t *attempt) unforeseen(ctx context.Context) (value.Dict, error) {
	if err := t.reach(ctx); err != nil {
		d := t.it.deed.machine.Begin(t.it.deed.actor, nil)
		t.found = d.Doubt(true).Or(d.Behind())
		return value.Dict{}, err
	}
	t.it.deed.kind, t.it.result = WillRun, outside.Unknown
	return value.DictOf("changed", !t.has(trait.ChangesNothing)), nil
}

// reach logs in where nothing else has, so that the plan knows of a host that is away.
func (t *attempt) reach(ctx context.Context) error {
	w, reached := t.track.w, false
	w.locked(func() { reached = w.reached[t.it.deed.actor.Account] })
	if m := t.site.Task.Action.Module; reached || t.it.deed.address == "" || t.has(trait.Watches) || m != nil && m.Plugin != "" {
		return nil
	}
	err := t.act.Task.Target.Do(ctx, &transport.Glob{Pattern: "/"})
	if _, away := errors.AsType[*transport.UnreachableError](err); away {
		return err
	}
	return context.Cause(ctx) // raw also works where there is no shell to look with
}

// insist runs a task that has check_mode: false. To confirm a plan, only one that changed nothing then is run again.
func (t *attempt) insist(ctx context.Context) (values value.Dict, err error) {
	w, d := t.track.w, &t.it.deed
	behind := d.machine.Begin(d.actor, nil)
	d.kind, t.found = Ran, behind.Behind()
	if w.reran != nil && !w.reran[t.key()] {
		t.it.result = outside.Unknown
		return value.DictOf("changed", true), nil
	}
	if w.reran != nil && !t.act.Python && !t.act.Async {
		if tried, values, err := t.rehearse(ctx, &draft.Machine{}); !tried.Opaque {
			d.changes = tried.Changes // which the plan did not have
			return values, err
		}
	}
	values, err = t.perform(ctx)
	if t.found = t.found.Or(behind.Doubt(err != nil || value.Truthy(values.At("failed")))); value.Truthy(values.At("changed")) {
		if d.machine.Forget(); !slices.Contains(t.site.Task.ChangedWhen, false) {
			t.it.result = outside.Guessed
		}
	}
	return values, err
}

func (e *entry) key() key {
	k := key{Play: e.track.w.batch.number, Place: e.track.w.place(e.site.Task)}
	if !e.site.Once {
		k.Host = e.site.Host
	}
	return k
}

// sources are the project's files, as a task that is being planned asks for them.
type sources struct {
	hostfuncs.Project
	ctx   context.Context
	entry *entry
	it    *item
}

func (s *sources) Find(folder, name string) (string, error) {
	path, err := s.Project.Find(folder, name)
	shipped := folder != "templates" && s.it.deed.address != ""
	err = s.entry.judgeReading(&s.it.sense, reading{names: []string{name}, found: path, built: shipped, err: err})
	if w := s.entry.track.w; err == nil {
		how := byText
		if secret.Hidden(s.ctx) && folder != "templates" {
			how = byLength
		}
		w.locked(func() { w.confided.sources[path] = max(w.confided.sources[path], how) })
	}
	return path, err
}

func (s *sources) Render(ctx context.Context, path string, options value.Dict) (string, error) {
	text, err := s.Project.Render(ctx, path, options)
	s.entry.suspect(s.it, err)
	return text, err
}
