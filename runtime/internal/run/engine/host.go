package engine

import (
	"cmp"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/drover-run/drover/runtime/internal/base/event"
	"github.com/drover-run/drover/runtime/internal/load/facts"
	"github.com/drover-run/drover/runtime/internal/load/inventory"
	"github.com/drover-run/drover/runtime/internal/load/vars"
	"github.com/drover-run/drover/runtime/internal/run/task"
)

// A flow is where a host goes after a task.
type flow uint32

const (
	onward      flow = iota
	failed           // to the nearest rescue
	unreachable      // out of the run, past every rescue and always
	ended            // out of the play
	roleEnded        // out of the role
)

// A host is what a run keeps of one host from play to play.
type host struct {
	*vars.Host
	out atomic.Uint32

	mu        sync.Mutex // guards the rest
	inventory inventoryVars
	tally     event.Tally
}

// inventoryVars are a host's, until the inventory or the playbook changes.
type inventoryVars struct {
	stack   vars.Stack
	version uint64
	dir     string
}

// A hostTable holds every host that a run has met.
type hostTable struct {
	cache *facts.Cache

	mu     sync.RWMutex
	byName map[string]*host
}

// get returns the host of a name. A delegate need not be in the inventory.
func (t *hostTable) get(name string) *host {
	t.mu.RLock()
	h := t.byName[name]
	t.mu.RUnlock()
	if h != nil {
		return h
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.byName == nil {
		t.byName = map[string]*host{}
	}
	if t.byName[name] == nil {
		t.byName[name] = &host{Host: vars.NewHost(name, t.cache)}
	}
	return t.byName[name]
}

func (t *hostTable) sorted() []*host {
	t.mu.RLock()
	defer t.mu.RUnlock()
	return slices.SortedFunc(maps.Values(t.byName), func(a, b *host) int { return cmp.Compare(a.Name, b.Name) })
}

// Acquired implements [Hosts].
func (t *hostTable) Acquired(name string) bool {
	t.mu.RLock()
	defer t.mu.RUnlock()
	for _, h := range t.byName {
		if h.Acquired(name) {
			return true
		}
	}
	return false
}

// health is onward, or else why the host takes part in no further play.
func (h *host) health() flow { return flow(h.out.Load()) }

func (r *run) setHealth(h *host, health flow) {
	h.out.Store(uint32(health))
	r.removals.Add(1)
}

// hostScope returns a host's own variables, as hostvars shows them.
func (r *run) hostScope(h *host, dir string) (*vars.Scope, error) {
	s := r.project.Settings
	scope := &vars.Scope{Host: h.Host, Extra: r.project.ExtraVars, InjectFacts: s.InjectFactsAsVars, MergeDicts: s.MergesDicts()}
	h.mu.Lock()
	defer h.mu.Unlock()
	if version := r.project.Inventory.Version(); h.inventory.stack == nil || h.inventory.version != version || h.inventory.dir != dir {
		stack, err := r.project.Inventory.Vars(&inventory.Host{Name: h.Name}, dir)
		if err != nil {
			return scope, err
		}
		h.inventory = inventoryVars{stack, version, dir}
	}
	scope.Inventory = h.inventory.stack
	return scope, nil
}

// count adds a task to the recap.
func (h *host) count(out *task.Outcome) {
	h.mu.Lock()
	defer h.mu.Unlock()
	t := &h.tally
	switch {
	case out.Ignored:
		t.OK++
		t.Ignored++
		if out.Register.At("changed") == true {
			t.Changed++
		}
	case out.Status == event.Changed:
		t.OK++
		t.Changed++
	case out.Status == event.OK:
		t.OK++
	case out.Status == event.Skipped:
		t.Skipped++
	case out.Status == event.Unreachable:
		t.Unreachable++
	case out.Rescued:
		t.Rescued++
	default:
		t.Failed++
	}
}

func (h *host) countIncludes(n int) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.tally.OK += n
}

// countDrop has the recap show a host as failed, though no task of its own was.
func (h *host) countDrop() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.tally.Failed++
}
