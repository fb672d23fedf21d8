// Package engine runs playbooks. [Run] takes each play in batches of hosts. In a
// batch every host has a cursor, which walks the play's tasks as straight-line
// code: blocks, includes and handlers are plain calls. Before each task the
// cursor waits on package sched, and it runs the task through package task. All
// that lies outside the run reaches it through a [World].
package engine

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"

	"github.com/drover-run/drover/runtime/internal/base/event"
	"github.com/drover-run/drover/runtime/internal/base/prompt"
	"github.com/drover-run/drover/runtime/internal/load/facts"
	"github.com/drover-run/drover/runtime/internal/load/playbook"
	"github.com/drover-run/drover/runtime/internal/load/vars"
	"github.com/drover-run/drover/runtime/internal/project"
	"github.com/drover-run/drover/runtime/internal/run/slice"
	"github.com/drover-run/drover/runtime/internal/run/task"
	"github.com/drover-run/drover/runtime/internal/target/ahead"
	"github.com/drover-run/drover/runtime/internal/target/connect"
)

// Options are the choices of one run that are not settings.
type Options struct {
	// Events is called for one event at a time. The run waits for it.
	Events func(event.Event)
	World  World // if nil, the real one with no operator
	// Pool, if set, holds connections that outlast the run, so that another run can use them.
	Pool *connect.Pool
	// Ahead, if set, reads ahead. It is for a world that really performs actions.
	Ahead *ahead.Reader
	// Closing Stop lets running tasks finish, and starts no other. To kill them
	// too, end Run's context.
	Stop <-chan struct{}

	// Plan says that World only plans: connections do as in a check, and the fact cache is not written.
	Plan    bool
	Confide task.Confidant // may be nil

	Limit       string
	Check       bool
	Diff        bool
	Step        bool
	Stream      bool // give [event.Output]
	ShowsOutput bool // what commands print is what the run is for, so it must be whole
	FlushCache  bool
	StartAt     string
	Approve     []string // a strategy's questions, answered in advance
	Passwords   connect.Passwords

	Slice       slice.Slice
	SliceAnyway bool // even where that changes what a play means
	MaxForks    int  // 0 leaves the forks as they are set
}

// Exit codes, as Ansible's.
const (
	ExitOK          = 0
	ExitError       = 1
	ExitFailed      = 2
	ExitUnreachable = 4
	ExitUnparsable  = 4
	ExitInterrupted = 99
)

var errInterrupted = errors.New("the run was interrupted")

// A run is one call of [Run].
type run struct {
	project  *project.Project
	world    World
	options  Options
	runner   *task.Runner
	share    *slice.Share // nil unless the run is one slice
	tags     *playbook.TagFilter
	constant vars.Layer // the magic variables that never change

	emitting sync.Mutex // held while Events is called
	hosts    hostTable
	// removals counts changes to which hosts are still in play.
	removals atomic.Uint64

	seeking  bool        // the task to start at is still ahead
	stepping atomic.Bool // ask before each task
	stopped  bool        // a strategy stopped the run
	undone   bool        // and had rolled its hosts back
	cutShort bool        // a play ended the playbook before its last batch
	crowd    int         // the most hosts that the default forks held back
}

// Run runs playbooks in order, and returns the exit code that Ansible would. An
// error is a fault that ended the whole run, as opposed to a host's failure.
func Run(ctx context.Context, p *project.Project, books []*playbook.Playbook, o Options) (exitCode int, err error) {
	defer func() { err = p.Mask().Error(err) }()
	r, err := newRun(p, o)
	if err != nil {
		return ExitError, err
	}
	p.Reader.Secrets().Add(o.Passwords.Connection)
	p.Reader.Secrets().Add(o.Passwords.Become)
	ctx = o.Ahead.Listen(ctx)
	stopping, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	go func() {
		select {
		case <-o.Stop:
			stop(errInterrupted)
		case <-stopping.Done():
		}
	}()
	pool := o.Pool
	if pool == nil {
		pool = o.NewPool(p)
		defer pool.Close()
	}
	r.runner = &task.Runner{
		Settings: p.Settings, Lang: p.Lang, Reader: p.Reader, Inventory: p.Inventory, Plugins: p.Plugins, Actions: p.Actions,
		Pool: pool, Ahead: o.Ahead, World: r.world, Emit: r.emit, Stopping: stopping, Check: o.Check, Diff: o.Diff,
		Stream: o.Stream, ShowsOutput: o.ShowsOutput, Confide: o.Confide,
	}
	defer r.runner.Close(ctx)
	if err := r.prepare(); err != nil {
		return ExitError, err
	}

	if err := errors.Join(r.cut(ctx, books), r.ungranted(books)); err != nil {
		return ExitUnparsable, err
	}
	for _, book := range books {
		if errs := r.vet(ctx, book); errs != nil {
			return ExitUnparsable, errors.Join(errs...)
		}
	}
	r.warnOfForks()

	for _, book := range books {
		err = r.playbook(ctx, book)
		r.runner.Wait(stopping)
		r.recap(pool)
		switch exitCode = r.exitCode(); {
		case stopping.Err() != nil:
			return ExitInterrupted, errInterrupted
		case errors.As(err, new(refusal)):
			return ExitUnparsable, err
		case err != nil:
			return ExitError, err
		case exitCode != ExitOK:
			return exitCode, nil
		}
	}
	if r.seeking {
		return ExitError, errNoStart(o.StartAt)
	}
	return ExitOK, nil
}

// NewPool returns the pool that a run with these options would make for itself.
func (o Options) NewPool(p *project.Project) *connect.Pool {
	return connect.NewPool(p.Plugins, p.Settings, connect.Options{Prompter: o.world(), Passwords: o.Passwords, Check: o.Check || o.Plan})
}

func (o Options) world() World {
	if o.World == nil {
		return Real(prompt.Nobody{})
	}
	return o.World
}

func newRun(p *project.Project, o Options) (*run, error) {
	r := &run{project: p, world: o.world(), options: o, seeking: o.StartAt != ""}
	r.stepping.Store(o.Step)
	r.tags, r.constant = playbook.NewTagFilter(p.Settings.Tags, p.Settings.SkipTags), r.constants()
	var err error
	if r.hosts.cache, err = facts.Open(p.Settings, p.Reader.Secrets(), r.warn); err == nil {
		r.hosts.cache.ReadOnly = o.Plan
	}
	return r, err
}

// prepare applies the options that act on the inventory.
func (r *run) prepare() error {
	if err := r.project.Inventory.Limit(r.options.Limit); err != nil {
		return err
	}
	if r.options.FlushCache {
		r.hosts.cache.Clear("localhost")
		for _, h := range r.project.Inventory.Hosts() {
			r.hosts.cache.Clear(h.Name)
		}
	}
	return nil
}

func (r *run) playbook(ctx context.Context, book *playbook.Playbook) error {
	for i, written := range book.Plays {
		ctx, goOn := r.world.BeginPlay(ctx)
		if !goOn {
			return nil
		}
		p, err := r.newPlay(ctx, written, task.DialectOf(book))
		if err != nil {
			return err
		}
		if goOn, err := p.runBatches(ctx); !goOn || err != nil {
			r.cutShort = r.cutShort || i < len(book.Plays)-1
			return err
		}
	}
	return nil
}

func (r *run) emit(e event.Event) {
	if r.options.Events == nil {
		return
	}
	e = r.project.Mask().Event(e, r.project.Settings.Verbosity > 0)
	r.emitting.Lock()
	defer r.emitting.Unlock()
	r.options.Events(e)
}

func (r *run) warn(text string) { r.emit(event.Message{Level: event.Warning, Text: text}) }

func (r *run) recap(pool *connect.Pool) {
	r.hintAtForks()
	if r.cutShort && r.share.Sliced() {
		r.warn("this slice ended before the playbook did, so its other hosts miss what the other slices may go on to")
	}
	recap := event.Recap{Stats: r.runner.Stats(), ReadAhead: r.options.Ahead.Tally(), CutShort: r.cutShort}
	recap.Handshakes, recap.RoundTrips = pool.Stats()
	for _, h := range r.hosts.sorted() {
		if tally := h.tally; tally != (event.Tally{}) {
			tally.Host = h.Name
			recap.Hosts = append(recap.Hosts, tally)
		}
	}
	r.emit(recap)
}

func (r *run) exitCode() int {
	if r.undone {
		return ExitFailed
	}
	code := ExitOK
	if r.stopped {
		code = ExitFailed
	}
	for _, h := range r.hosts.sorted() {
		switch h.health() {
		case unreachable:
			return ExitUnreachable
		case failed:
			code = ExitFailed
		}
	}
	return code
}
