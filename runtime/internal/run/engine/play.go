package engine

import (
	"cmp"
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/base/event"
	"github.com/drover-run/drover/runtime/internal/base/outside"
	"github.com/drover-run/drover/runtime/internal/load/playbook"
	"github.com/drover-run/drover/runtime/internal/load/vars"
	"github.com/drover-run/drover/runtime/internal/run/sched"
	"github.com/drover-run/drover/runtime/internal/run/task"
	"github.com/drover-run/drover/sdk/abi"
)

// A play is one that is being run, with its keywords evaluated.
type play struct {
	run     *run
	written *playbook.Play
	name    string
	top     *frame
	magic   *runMagic
	// given are its vars and vars_prompt, and common adds the vars_files that can
	// be found without a host.
	given, common vars.Stack
	hostlyFiles   bool     // a vars_files name is templated, so it may differ by host
	missingFiles  sync.Map // the warnings that were given of vars_files

	hosts   *roster
	pattern string
	left    sync.Map // of *host: those that take no further task
	serial  []string
	batched int     // how many of the hosts have been put in a batch
	able    []*host // those of them that had not failed before the play
	begun   int     // how many of those have been put in a batch
	rounds  int     // how many batches it has
	forks   int
	dialect *task.Dialect
	startAt *playbook.Task

	strategyName  string
	strategy      Strategy
	memory        Memory  // only the strategy's goroutine uses it
	vetting       bool    // the play only stands for its strategy to find faults in
	maxFail       float64 // percent
	forceHandlers bool
	gathering     *playbook.Task // nil if no host gathers facts

	additions additions
}

// additions are the parts of a play that includes add to. Each change makes a new
// value, so hosts read without the lock.
type additions struct {
	mu       sync.Mutex
	exposed  atomic.Pointer[exposedRoles]
	handlers atomic.Pointer[handlerTable]
}

// outline returns a play with nothing evaluated yet.
func (r *run) outline(written *playbook.Play, dialect *task.Dialect) *play {
	w := r.world
	p := &play{
		run: r, written: written, dialect: dialect, forks: r.forks(dialect),
		top:   &frame{pos: written.Pos, keywords: &written.Keywords, latest: new(atomic.Pointer[inheritance]), world: w, digest: w.DigestPlay(written)},
		magic: &runMagic{r, written.Dir},
	}
	p.forgetIncludes()
	return p
}

// forgetIncludes leaves the play only the roles and handlers that it was written with.
func (p *play) forgetIncludes() {
	p.additions.exposed.Store(new(exposedRoles).with(p.written.Roles, p.run.project.Settings.PrivateRoleVars))
	p.additions.handlers.Store(newHandlerTable(p.written.Handlers, p.top))
}

func (r *run) newPlay(ctx context.Context, written *playbook.Play, dialect *task.Dialect) (*play, error) {
	p := r.outline(written, dialect)
	if err := p.loadVars(ctx); err != nil {
		return nil, err
	}

	head := outside.WatchChance(ctx)
	e := p.evaluator(head, p.top)
	pattern := e.Texts("hosts", written.Hosts)
	chance := r.refuseChance(head, p.written.Pos, "hosts")
	order := e.Text("order", written.Order, "inventory")
	p.serial = e.Texts("serial", written.Serial)
	p.strategyName = e.Text("strategy", written.Strategy, cmp.Or(r.project.Settings.Strategy, "linear"))
	p.strategy.Options = e.Dict("strategy_options", written.StrategyOptions)
	p.maxFail = percent(&e, "max_fail_percentage", e.Text("max_fail_percentage", written.MaxFailPercentage, "100"))
	p.forceHandlers = e.Bool("force_handlers", written.ForceHandlers, r.project.Settings.ForceHandlers)
	p.gathering = p.gatherTask(&e)
	if e.Err != nil {
		return nil, e.Err
	}
	p.pattern = strings.Join(pattern, ",")
	p.name = cmp.Or(title(e, written.Name), p.pattern)

	if err := errors.Join(chance, r.refuseLocal(p.written.Pos, pattern), r.refuseStrategy(p.written.Pos, p.strategyName)); err != nil {
		return nil, refusal{err}
	}
	var ok bool
	if p.strategy.Plugin, ok = r.project.Plugins.Strategy(p.strategyName); !ok {
		return nil, problem.At(p.written.Pos, "there is no strategy %q", p.strategyName).
			Fix("add its module with drover plugin add").Suggest(p.strategyName, r.project.Plugins.Names(abi.Strategy))
	}
	return p, problem.Locate(p.written.Pos, p.chooseHosts(ctx, order))
}

// evaluator evaluates in a frame, without a host.
func (p *play) evaluator(ctx context.Context, f *frame) task.Evaluator {
	scope, _ := p.scope(f, nil, nil, p.common) // only a host's variables can fail to load
	return task.Evaluator{Context: ctx, Lang: p.run.project.Lang, Scope: scope, Pos: f.pos}
}

func percent(e *task.Evaluator, keyword, text string) float64 {
	return e.Float(keyword, strings.TrimSuffix(strings.TrimSpace(text), "%"), 0)
}

func (p *play) chooseHosts(ctx context.Context, order string) error {
	matched, err := p.run.project.Inventory.Match(p.pattern)
	if err != nil {
		return err
	}
	hosts := make([]*host, 0, len(matched))
	for _, h := range matched {
		if p.run.share.Has(h.Name) {
			hosts = append(hosts, p.run.hosts.get(h.Name))
		}
	}
	switch order {
	case "inventory", "reverse_inventory":
	case "sorted", "reverse_sorted":
		slices.SortFunc(hosts, func(a, b *host) int { return strings.Compare(a.Name, b.Name) })
	case "shuffle":
		outside.Dice(ctx, rand.Uint64).Shuffle(len(hosts), func(i, j int) { hosts[i], hosts[j] = hosts[j], hosts[i] })
	default:
		return problem.New("there is no order %q", order).Fix("give inventory, reverse_inventory, sorted, reverse_sorted or shuffle")
	}
	if strings.HasPrefix(order, "reverse_") {
		slices.Reverse(hosts)
	}
	p.hosts = newRoster(hosts)
	return p.run.world.ChooseHosts(ctx, p.written, names(hosts))
}

func (p *play) leave(h *host) {
	p.left.Store(h, true)
	p.run.removals.Add(1)
}

func (p *play) hasLeft(h *host) bool {
	_, left := p.left.Load(h)
	return left
}

// gatherTask returns the task that a play begins with, unless it gathers no facts.
func (p *play) gatherTask(e *task.Evaluator) *playbook.Task {
	if !e.Bool("gather_facts", p.written.GatherFacts, p.run.project.Settings.Gathering != "explicit") {
		return nil
	}
	var args value.Dict
	keywords := value.DictOf("gather_subset", p.written.GatherSubset, "gather_timeout", p.written.GatherTimeout, "fact_path", p.written.FactPath)
	for name, v := range keywords.All() {
		if v = e.Value(v); v != nil {
			args = args.Set(name, v)
		}
	}
	t := &playbook.Task{Pos: p.written.Pos, Name: "Gathering Facts", Action: &playbook.Action{Name: "gather_facts", Written: "gather_facts", Args: []any{args}}}
	t.RunOnce = false // whatever the play says: one host's facts are not another's
	if len(p.written.Tags) == 0 {
		t.Tags = []any{"always"}
	}
	return t
}

// runBatches runs the play, and reports whether the playbook goes on after it.
func (p *play) runBatches(ctx context.Context) (goOn bool, err error) {
	batches, err := p.batches(ctx)
	if err != nil {
		return false, err
	}
	if p.run.seeking {
		p.startAt = p.findStart(ctx)
	}
	if len(batches) == 0 {
		p.announceBatch(1, nil)
		return true, nil
	}
	p.rounds, p.memory = len(batches), p.run.world.Recall()
	p.able = slices.DeleteFunc(slices.Clone(p.hosts.members), func(h *host) bool { return h.health() != onward })
	defer p.account()
	for i, hosts := range batches {
		p.announceBatch(i+1, names(hosts))
		if p.run.seeking && p.startAt == nil {
			return true, nil
		}
		p.run.runner.Ahead.Forget() // these hosts go ahead on what earlier batches saw
		b := p.newBatch(i+1, hosts)
		switch end := b.runHosts(ctx); {
		case end.fault != nil || end.ending >= tooManyFailed:
			p.run.cutShort = i < len(batches)-1
			return false, end.fault
		case end.ending == endPlay:
			return true, nil
		}
		p.forgetIncludes()
	}
	p.run.seeking = false
	return true, nil
}

func (p *play) announceBatch(number int, hosts []string) {
	start := event.PlayStart{Name: p.name, Pattern: p.pattern, Pos: p.written.Pos, Strategy: p.strategyName, Lockstep: p.lockstep(), Forks: p.forks, Batch: number, Hosts: hosts}
	p.run.world.BeginBatch(start, p.written)
	p.run.emit(start)
}

// batches cuts the play's hosts by serial. Its last entry repeats.
func (p *play) batches(ctx context.Context) ([][]*host, error) {
	e := p.evaluator(ctx, p.top)
	var batches [][]*host
	for rest := p.hosts.members; len(rest) > 0; {
		size := 0
		if len(p.serial) > 0 {
			entry := p.serial[min(len(batches), len(p.serial)-1)]
			if strings.HasSuffix(entry, "%") {
				size = max(1, int(percent(&e, "serial", entry)/100*float64(len(p.hosts.members))))
			} else if n, err := strconv.Atoi(strings.TrimSpace(entry)); err == nil {
				size = n
			} else {
				return nil, problem.At(p.written.Pos, "serial is %q", entry).Fix(`give a number, a percentage such as "30%%", or a list of those`)
			}
		}
		if size <= 0 || size > len(rest) {
			size = len(rest)
		}
		batches, rest = append(batches, rest[:size]), rest[size:]
	}
	return batches, e.Err
}

func names(hosts []*host) []string {
	list := make([]string, len(hosts))
	for i, h := range hosts {
		list[i] = h.Name
	}
	return list
}

// expose lets the whole play see the variables of roles that were included.
func (a *additions) expose(roles []*playbook.Role) {
	if len(roles) == 0 {
		return
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.exposed.Store(a.exposed.Load().with(roles, false))
}

// addHandlers is [handlerTable.with] for the play's latest table.
func (a *additions) addHandlers(set handlerSet, step sched.Step, list []*playbook.Task, base *frame) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.handlers.Store(a.handlers.Load().with(set, step, list, base))
}
