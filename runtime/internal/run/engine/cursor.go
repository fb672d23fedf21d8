package engine

import (
	"context"

	"github.com/drover-run/drover/runtime/internal/base/outside"
	"github.com/drover-run/drover/runtime/internal/load/playbook"
	"github.com/drover-run/drover/runtime/internal/load/vars"
	"github.com/drover-run/drover/runtime/internal/run/sched"
	"github.com/drover-run/drover/runtime/internal/run/task"
	"github.com/drover-run/drover/sdk/abi"
)

// A cursor is one host on its way through a play.
type cursor struct {
	run   *run
	play  *play
	batch *batch
	party *party
	// errand is set if the cursor runs a handler for the strategy, and does not walk the play.
	errand *errand

	host     *host
	rank     int // its place in the play
	ctx      context.Context
	seat     *sched.Host // its side of the scheduler
	track    Track
	at       sched.Step // the last that it took
	ran      int        // tasks that were not skipped
	replayed bool       // its last task was only replayed

	startAt  *playbook.Task // skip all before it
	rescuers int            // blocks around the host that would catch a failure
	followed *playbook.Task // the run_once task whose failure elsewhere the host shares
	refused  bool           // the world has refused one of its actions, which nothing rescues
	cutShort bool           // it came to the batch's cutoff
	roles    roleProgress
	pending  pendingHandlers
	shared   inbox

	remainders []remainder // from the outermost list inward
}

// The parts of a block, and then of a task, as steps inside it.
const (
	bodyPart = iota
	rescuePart
	alwaysPart
	judgePart // until, on a block
)

const (
	settlePart = iota // where a fatal failure, or a replayed run-once result, reaches the other hosts
	meetPart          // where hosts learn who includes what
	innerPart         // included tasks, or flushed handlers
)

// afterPlay follows gathering and the three sections.
var afterPlay = sched.Step("").Child(4)

// walk takes the host through the whole play.
func (c *cursor) walk(ctx context.Context, seat *sched.Host) abi.HostOutcome {
	c.seat = seat
	c.ctx, c.track = c.run.world.Track(ctx, c.host.Name)
	end := c.sections()
	c.regain()
	c.shared.close(c.host)
	if end == failed || end == unreachable {
		c.play.leave(c.host) // whatever clear_host_errors does later
	}
	switch {
	case c.host.health() == unreachable:
		if c.batch.sched.WindsUp {
			c.batch.checkLimit(c.at)
		}
		return abi.Unreachable
	case c.host.health() == failed:
		c.batch.checkLimit(c.at)
		return abi.Failed
	case end == ended:
		return abi.Ended
	}
	return abi.OK
}

func (p *play) sections() [3][]*playbook.Task {
	return [...][]*playbook.Task{p.written.PreTasks, p.written.Tasks, p.written.PostTasks}
}

func (c *cursor) sections() flow {
	var start sched.Step
	if c.play.gathering != nil && (c.run.project.Settings.Gathering != "smart" || !c.gathered()) {
		if next := c.task(c.play.top, start.Child(0), c.play.gathering); next != onward {
			return next
		}
	}
	for i, section := range c.play.sections() {
		step := start.Child(1 + i)
		next := c.tasks(c.play.top, step.Child(0), section)
		if next == onward || c.play.forceHandlers && (next == failed || c.cutShort) {
			if next == failed {
				c.batch.checkLimit(c.at) // while the others still have tasks to be spared
			}
			next = max(next, c.flush(step.Child(1)))
		}
		if next != onward {
			return next
		}
	}
	return onward
}

// gathered reports whether the host's facts are cached. A resumed run gets the answer
// that the first one did, whatever that has put in the cache since.
func (c *cursor) gathered() bool {
	cached, _ := outside.Input(c.ctx, "cached facts", nil, func() (any, error) { return c.host.Facts().Gathered(), nil })
	return cached == true
}

func (c *cursor) tasks(f *frame, step sched.Step, list []*playbook.Task) flow {
	depth := len(c.remainders)
	defer func() { c.remainders = c.remainders[:depth] }()
	for i, t := range list {
		c.remainders = append(c.remainders[:depth], remainder{f, list[i+1:]})
		var next flow
		if t.Block != nil {
			next = c.enterBlock(f, step.Child(i), t)
		} else {
			next = c.task(f, step.Child(i), t)
		}
		if next != onward {
			return next
		}
	}
	return onward
}

// scope returns the variables that a frame has on a host: this one, or a delegate.
func (c *cursor) scope(f *frame, h *host) (*vars.Scope, error) {
	own := c.play.common
	if c.play.hostlyFiles {
		found, err := c.play.readVarsFiles(c.ctx, c.batch, c.host)
		if err != nil {
			scope, _ := c.play.scope(f, c.batch, h, own)
			return scope, err
		}
		own = found
	}
	return c.play.scope(f, c.batch, h, own)
}

func (c *cursor) evaluator(f *frame) (task.Evaluator, *vars.Scope) {
	scope, err := c.scope(f, c.host)
	return task.Evaluator{Context: c.ctx, Lang: c.run.project.Lang, Scope: scope, Pos: f.pos, Err: err}, scope
}

// A place is a [task.Place].
type place struct {
	cursor *cursor
	frame  *frame
}

func (s place) Delegate(name string) (*vars.Scope, error) {
	if known, ok := s.cursor.run.project.Inventory.Host(name); ok {
		name = known.Name // localhost goes by several names
	}
	return s.cursor.scope(s.frame, s.cursor.run.hosts.get(name))
}

func (s place) Rank() int { return s.cursor.rank }

func (s place) Idle(wait func()) {
	if s.frame.parallel {
		// The task's other items are using the fork meanwhile.
		wait()
		return
	}
	s.cursor.seat.Idle(wait)
}
