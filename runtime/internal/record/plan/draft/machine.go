// Package draft lays planned changes over a real machine. An action runs against a [Draft]
// as it would against its target: its changes are recorded and not made, and its looks see
// them. Start at [Machine.Begin].
//
// A draft also knows what it cannot know. It tells of the doubt that an action's looks are
// under, because a command comes before them, or because they met a guess.
package draft

import (
	"maps"
	"slices"
	"sync"

	"github.com/drover-run/drover/hostfuncs"
	"github.com/drover-run/drover/runtime/internal/base/outside"
)

// A Machine is what a plan has done to one target so far. The zero Machine is ready for use.
//
// Several hosts may be one machine, and which of them comes first within a step is chance. So
// each sees only its own changes until the step is over, and the plan is the same every time.
type Machine struct {
	// MaxText is the size up to which a file that changes is read, for its diff.
	MaxText int

	settling sync.RWMutex // held for reading while a draft looks through the layers

	mu        sync.Mutex
	settled   layer
	step      string
	pending   map[string]*layer // of this step, by actor
	contested map[contest]bool
	accounts  map[any]*account
}

type contest struct{ step, path string }

// An Actor is one who acts on a machine, in a step of the play. Steps must not overlap.
type Actor struct {
	Step, Name string
	Account    any // comparable, and equal for the targets that are one user there
}

// Begin returns a draft for one run of an action. Nothing that it does lasts, unless it is committed.
func (m *Machine) Begin(by Actor, target hostfuncs.Target) *Draft {
	m.mu.Lock()
	defer m.mu.Unlock()
	if by.Step != m.step {
		m.settle()
		m.step = by.Step
	}
	return &Draft{
		Target: target, machine: m, as: made(&m.accounts, by.Account),
		layer: &layer{under: m.pendingOf(by.Name)},
	}
}

func (m *Machine) pendingOf(actor string) *layer {
	l := made(&m.pending, actor)
	l.under = &m.settled
	return l
}

// made returns a map's entry, which it makes if need be.
func made[K comparable, V any](m *map[K]*V, key K) *V {
	if (*m)[key] == nil {
		put(m, key, new(V))
	}
	return (*m)[key]
}

func put[K comparable, V any](m *map[K]V, key K, v V) {
	if *m == nil {
		*m = map[K]V{}
	}
	(*m)[key] = v
}

// settle ends a step. A path that its actors leave in different states may end in any of them.
func (m *Machine) settle() {
	m.settling.Lock()
	defer m.settling.Unlock()
	outcomes := map[string]string{}
	for _, actor := range slices.Sorted(maps.Keys(m.pending)) {
		l := m.pending[actor]
		m.settled.absorb(l)
		for path, outcome := range l.outcomes() {
			if other, ok := outcomes[path]; ok && other != outcome {
				put(&m.contested, contest{m.step, path}, true)
				m.settled.cloud(path, murk{Doubt: Contest(path)})
			}
			outcomes[path] = outcome
		}
	}
	m.pending = nil
}

// Contest is the doubt of a path that several hosts or items change at once.
func Contest(path string) outside.Doubt {
	return outside.Doubt{Grade: outside.Guessed, Why: "the order in which several hosts or items change " + path}
}

// Contested reports whether the actors of a step left a path in different states. It is for when the plan is over.
func (m *Machine) Contested(step, path string) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.pending != nil {
		m.settle()
	}
	return m.contested[contest{step, path}]
}

// Forget drops what is known of the real machine, after something has changed it.
func (m *Machine) Forget() {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, a := range m.accounts {
		a.forget()
	}
}
