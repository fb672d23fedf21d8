package engine

import (
	"context"
	"errors"

	"github.com/drover-run/drover/hostfuncs"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/base/event"
	"github.com/drover-run/drover/runtime/internal/lang"
	"github.com/drover-run/drover/runtime/internal/load/playbook"
	"github.com/drover-run/drover/runtime/internal/load/vars"
	"github.com/drover-run/drover/runtime/internal/run/sched"
	"github.com/drover-run/drover/runtime/internal/run/task"
)

// A World is all that lies outside a run: time, the operator, and what actions do.
// Everything else is computed. [Real] is the world as it is, and a run is recorded,
// replayed or simulated by a World that wraps another. Goroutines share it.
//
// It gives each host a [Track] through a play, and that gives each task a [task.Entry].
type World interface {
	task.World
	Ledger

	// BeginPlay comes before a play is evaluated, while no host is at work. It returns
	// the context for that, or false to end the run here.
	BeginPlay(ctx context.Context) (_ context.Context, goOn bool)
	// ChooseHosts is told all of that play's hosts, in order. An error ends the run.
	ChooseHosts(ctx context.Context, play *playbook.Play, hosts []string) error
	// BeginBatch comes before each batch of that play, while no host is at work.
	BeginBatch(start event.PlayStart, play *playbook.Play)
	// Schedule returns the scheduler's options for a batch of hosts.
	Schedule(hosts []string) sched.Options
	// Strategy returns what is to steer a batch whose play asks for s.
	Strategy(s Strategy) Strategy
	// Track returns a host's, and the context for what it evaluates between tasks.
	Track(ctx context.Context, host string) (context.Context, Track)
	// Errand is Track for a handler that the strategy runs. It is never replayed.
	Errand(ctx context.Context, host string) (context.Context, Track)
	// HostVars returns a host's variables as other hosts are to see them.
	HostVars(own lang.Scope, host *vars.Host, all Hosts) lang.Scope

	// DigestPlay returns the digest of what a play's tasks inherit from it.
	DigestPlay(play *playbook.Play) Digest
	// DigestTask returns the digest of a task or a block that stands in outer.
	DigestTask(outer Digest, t *playbook.Task) Digest
}

// A Ledger keeps what the current play's strategy has done, so that a resumed run can go
// on from there. Each entry is kept before its method returns.
type Ledger interface {
	// Recall returns what the play had been told before the run was resumed.
	Recall() Memory
	Remember(values value.Dict)
	// Decide is told of a decision, before it is masked.
	Decide(d event.Decision)
	// Mark is told of hosts' new mark, before the decision that shows it.
	Mark(hosts []string, as string)
	// Keep is told what an errand has given a host.
	Keep(host string, g Gain)
}

// A Memory is what a strategy has left for its play. Whoever is given one may change it.
type Memory struct {
	Resumed    bool
	RolledBack bool // the strategy has undone finished tasks
	Values     map[string]any
	Marks      map[string]string // by host
}

// A Gain is the variables that an errand gave a host. Since no errand is replayed, a
// resumed run gives them back from the [Ledger].
type Gain struct {
	Set, Facts value.Dict
	Secret     bool
}

// A Track is one host's way through a play. Only that host's goroutine uses it.
type Track interface {
	// Begin returns the entry of a task that the host is about to run. An error keeps
	// the task from running, and unless it is [ErrHalt] it ends the run.
	Begin(s Site) (task.Entry, error)
	// Follow notes a run-once task that another host has run.
	Follow(s Site)
	// Performer returns the host that ran a run-once task before the run was resumed, or "".
	Performer(s Site) string
	// Replaying reports whether the host has yet to catch up with what it did before
	// the run was resumed. Until then it does not wait, and nothing is told of it.
	Replaying() bool
	// Replays reports whether the task that the host has come to will only be replayed.
	Replays(s Site) bool
	// Regain returns the gains that the host had by now, before the run was resumed.
	// It returns each once.
	Regain() []Gain
	// Retry says that the failed items of the current task are tried again, and how many
	// actions they had come to.
	Retry(acts int)
}

// ErrHalt is how a [World] takes a host out of its play without failing it.
var ErrHalt = errors.New("the host goes no further")

// A Digest is how a [World] knows a task again in another run. The engine only carries it.
type Digest uint64

// A Site is a task as a host meets it.
type Site struct {
	Host   string
	Task   *playbook.Task
	Nest   *Nest
	Info   *event.Task // nil unless the host is to run it
	Name   any         // as written, if the task has one
	Digest Digest      // of the task as written, and of what stands around it
	Params vars.Stack  // of the roles, includes and looped blocks around it
	Once   bool        // one host runs it for the batch
	// AfterFailure says that the host has failed already, or was stopped by the failures
	// of others, so the task is in an always or is a forced handler.
	AfterFailure bool
}

// A Nest is one of the things around a task that decide whether it runs, and how often: an
// include, a block that repeats, a block's body or its rescue, or a handler's notifications.
type Nest struct {
	Task     *playbook.Task
	Part     NestPart
	Notified []string // the names for which a handler is due
	Outer    *Nest
}

// A NestPart says what a [Nest] is.
type NestPart uint8

// The kinds of nest.
const (
	InInclude NestPart = iota
	InRepeat
	InBody // of a block that has a rescue
	InRescue
	InHandler
)

// All yields n and the nests around it, from the inside out. A nil Nest is none.
func (n *Nest) All(yield func(*Nest) bool) {
	for n != nil && yield(n) {
		n = n.Outer
	}
}

// A Strategy is a strategy plugin with its options.
type Strategy struct {
	Plugin  *hostfuncs.Strategy
	Options value.Dict
}

// Hosts are all that a run has met.
type Hosts interface {
	// Acquired reports whether a task has given any of them a variable.
	Acquired(name string) bool
}
