package engine

import (
	"sync"
	"sync/atomic"

	"github.com/drover-run/drover/runtime/internal/event"
	"github.com/drover-run/drover/runtime/internal/inventory"
	"github.com/drover-run/drover/runtime/internal/task"
	"github.com/drover-run/drover/runtime/internal/vars"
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
	tally event.Tally // only its cursor writes it
	out   atomic.Uint32

	mu        sync.Mutex
	inventory inventoryVars
}

// inventoryVars are a host's, until the inventory or the playbook changes.
type inventoryVars struct {
	stack   vars.Stack
	version uint64
	dir     string
}

// host returns the host of a name. A delegate need not be in the inventory.
func (r *run) host(name string) *host {
	r.mu.RLock()
	h := r.hosts[name]
	r.mu.RUnlock()
	if h != nil {
		return h
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.hosts[name] == nil {
		r.hosts[name] = &host{Host: vars.NewHost(name, r.cache)}
	}
	return r.hosts[name]
}

// Acquired implements [Hosts].
func (r *run) Acquired(name string) bool {
	r.mu.RLock()
	defer r.mu.RUnlock()
	for _, h := range r.hosts {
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
	scope := &vars.Scope{Host: h.Host, Extra: r.ExtraVars, InjectFacts: r.Settings.InjectFactsAsVars, MergeDicts: r.Settings.MergesDicts()}
	h.mu.Lock()
	defer h.mu.Unlock()
	if version := r.Inventory.Version(); h.inventory.stack == nil || h.inventory.version != version || h.inventory.dir != dir {
		stack, err := r.Inventory.Vars(&inventory.Host{Name: h.Name}, dir)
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
