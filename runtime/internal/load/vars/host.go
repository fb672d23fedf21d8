package vars

import (
	"maps"
	"sync"
	"sync/atomic"

	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/base/outside"
	"github.com/drover-run/drover/runtime/internal/lang"
	"github.com/drover-run/drover/runtime/internal/load/facts"
)

// A Host holds the variables that a host acquires during a run. They outlast
// the play that set them. Other hosts may read them at any time.
type Host struct {
	Name   string
	cache  *facts.Cache
	doubts atomic.Pointer[doubts]

	mu       sync.RWMutex
	set      Layer
	included Layer
}

// NewHost returns a host with no variables yet, whose facts live in cache.
func NewHost(name string, cache *facts.Cache) *Host { return &Host{Name: name, cache: cache} }

// An Update is what one task adds to a host's variables.
type Update struct {
	Set      Layer // by set_fact and register
	Included Layer // by include_vars
	Facts    value.Dict
	secret   bool
	merge    bool
	doubts   map[string]outside.Doubt // of Facts
}

// Include adds what include_vars read. With merge, its dicts are laid over those
// that were included before.
func (u *Update) Include(l Layer, merge bool) {
	if u.merge = u.merge || merge; merge {
		l = l.Over(u.Included)
	}
	u.Included.Absorb(l)
}

// Conceal makes each of u's values a [lang.Secret].
func (u *Update) Conceal() {
	u.Set.Conceal()
	u.secret = true
}

// Apply adds u to the host's variables.
func (h *Host) Apply(u Update) {
	if u.Facts.Len() > 0 {
		h.cache.Merge(h.Name, u.Facts, u.secret)
		h.redoubt(u)
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.set.Absorb(u.Set)
	if u.merge {
		u.Included = u.Included.Over(h.included)
	}
	h.included.Absorb(u.Included)
}

// guarded returns the value of a fact, or of ansible_facts, as a secret if it is one.
func (h *Host) guarded(name string, v any) any {
	if v = h.doubted(name, v); h.Facts().Secret(name) {
		return lang.Secret(v)
	}
	return v
}

// Facts returns the host's cached facts.
func (h *Host) Facts() facts.Facts { return h.cache.Get(h.Name) }

// Acquired reports whether tasks have given the host a variable.
func (h *Host) Acquired(name string) bool {
	_, set := h.find(name)
	return set || h.Facts().Given.Has(name) || name == "ansible_facts" && h.Facts().Gathered()
}

// FactsOnly returns the host without what its tasks have set.
func (h *Host) FactsOnly() *Host { return NewHost(h.Name, h.cache) }

func (h *Host) find(name string) (Var, bool) {
	h.mu.RLock()
	defer h.mu.RUnlock()
	if v, ok := h.set[name]; ok {
		return v, true
	}
	v, ok := h.included[name]
	return v, ok
}

// layers returns a copy of the host's own variables, weakest first.
func (h *Host) layers() (included, set Layer) {
	h.mu.RLock()
	defer h.mu.RUnlock()
	return maps.Clone(h.included), maps.Clone(h.set)
}
