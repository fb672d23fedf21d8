package task

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"path"
	"sync"
	"time"

	"github.com/drover-run/drover/hostfuncs"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/base/event"
	"github.com/drover-run/drover/runtime/internal/base/secret"
	"github.com/drover-run/drover/runtime/internal/base/trait"
	"github.com/drover-run/drover/sdk/abi"
	"github.com/drover-run/drover/transport"
)

// An async action runs on as usual, on the controller, against a
// target that turns each of its commands into a job which outlives the
// connection. Only command and shell have nothing to do after their one command,
// so only they can be left behind: async_status then reads the target's record,
// in this run or a later one.

// A background is an async action under way, and the target that it sees. It lies below
// the gate: a job and its polls are how a command that was admitted is run.
type background struct {
	hostfuncs.Target
	world    World
	id, dir  string
	deadline time.Time
	poll     time.Duration
	note     string // for async_status, if the action is one command
	// leave ends the action once its command has started.
	leave context.CancelCauseFunc

	mu      sync.Mutex
	jobs    int
	started chan struct{}
	polled  chan struct{} // signalled when a whole poll interval has passed
	done    chan struct{}
	values  value.Dict
	err     error
}

func noAsync(action string) value.Dict {
	return value.DictOf("failed", true, "msg", "This action ("+action+") does not support async.")
}

var (
	errLeftRunning = errors.New("left running")
	errOverdue     = errors.New("the job ran out of time")
)

func (x *execution) async(ctx context.Context, run implementation, task hostfuncs.Task, limit time.Duration) (value.Dict, error) {
	name := x.work.Task.Action.Name
	if x.has(trait.NoAsync) {
		return noAsync(name), nil
	}
	b := &background{
		Target: task.Target, world: x.runner.World,
		id:  fmt.Sprintf("j%d.%d", rand.Int64N(1e12), rand.IntN(1e6)),
		dir: x.asyncDir(), deadline: x.runner.World.Now().Add(limit),
		poll:    x.poll(),
		started: make(chan struct{}), polled: make(chan struct{}, 1), done: make(chan struct{}),
	}
	if x.isCommand() {
		b.note = commandNote(name, task.Args)
	}
	if x.eval.Err != nil {
		return value.Dict{}, x.eval.Err
	}
	gated := hostfuncs.Gate(b.Target, x.check)
	var err error
	if b.dir, err = jobsFolder(ctx, gated, b.dir); err != nil {
		return value.Dict{}, err
	}
	recorded := b.poll <= 0 && b.note == "" && !b.Windows() && !x.check
	if recorded {
		if err := b.record(ctx, gated, b.state(false)); err != nil {
			return value.Dict{}, fmt.Errorf("record the job in %s: %w", b.dir, err)
		}
	}
	if b.poll <= 0 {
		ctx = context.WithoutCancel(ctx)
	}
	ctx, b.leave = context.WithCancelCause(ctx)
	task.Target = b
	go func() {
		defer close(b.done)
		ctx, cancel := context.WithTimeoutCause(ctx, limit+jobGrace, errOverdue)
		defer cancel()
		b.values, b.err = run(ctx, task)
		if cause := context.Cause(ctx); errors.Is(cause, errOverdue) {
			b.values, b.err = overdue(limit), nil
		} else if errors.Is(cause, errLeftRunning) {
			b.err = cause
		}
		if recorded {
			ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), jobGrace)
			defer cancel()
			// This run's async_status has the result anyhow.
			_ = b.record(ctx, gated, b.conclusion(task.NoLog || secret.Touched(ctx)))
		}
	}()

	select {
	case <-b.started:
	case <-b.done:
	}
	if b.poll > 0 {
		x.work.Place.Idle(func() { x.follow(b) })
		return b.values.Merge(b.state(true)), b.err
	}
	if b.note != "" {
		<-b.done
	}
	if b.note == "" || !errors.Is(b.err, errLeftRunning) {
		x.runner.background.Store(b.id, b)
	}
	if b.finished() && b.err != nil && !errors.Is(b.err, errLeftRunning) {
		return value.Dict{}, b.err
	}
	return b.state(false).Set("changed", true), nil
}

func (x *execution) isCommand() bool {
	return !x.bridged && x.has(trait.OneCommand)
}

func (x *execution) poll() time.Duration {
	return x.eval.Seconds("poll", x.work.Task.Poll, time.Duration(x.runner.Settings.PollInterval)*time.Second)
}

// jobGrace is how long past its limit a job may take to report that it was killed.
const jobGrace = 10 * time.Second

func overdue(limit time.Duration) value.Dict {
	return value.DictOf("failed", true,
		"msg", fmt.Sprintf("async task did not complete within the requested time - %ds", limit/time.Second))
}

func (x *execution) asyncDir() string {
	dir, _ := x.actedOn().Lookup("ansible_async_dir")
	return x.eval.Text("ansible_async_dir", dir, x.runner.Settings.AsyncDir)
}

// follow waits for the end of an action, and reports each poll.
func (x *execution) follow(b *background) {
	for {
		select {
		case <-b.done:
			return
		case <-b.polled:
			x.runner.Emit(event.Retry{Job: b.id, Secret: secret.Touched(x.ctx), Result: x.settle(&result{values: b.state(false)}).shown(x.work)})
		}
	}
}

func (b *background) finished() bool {
	select {
	case <-b.done:
		return true
	default:
		return false
	}
}

func (b *background) state(finished bool) value.Dict {
	return jobState(b.id, path.Join(b.dir, b.id), finished)
}

func jobState(id, record string, finished bool) value.Dict {
	return value.DictOf("started", true, "finished", finished, "ansible_job_id", id, "results_file", record)
}

// Do detaches the command that ends a list of operations, and waits for it by polling.
func (b *background) Do(ctx context.Context, ops ...transport.Op) error {
	exec, ok := ops[len(ops)-1].(*transport.Exec)
	if !ok || exec.Login {
		return b.Target.Do(ctx, ops...)
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.jobs++
	exec.Job = &transport.Job{ID: fmt.Sprintf("%s-%d", b.id, b.jobs), Dir: b.dir}
	if b.note != "" {
		exec.Job.ID, exec.Job.Note = b.id, b.note
	}
	left := max(b.deadline.Sub(b.world.Now()), time.Second)
	timedByJob := exec.Timeout == 0 || left < exec.Timeout
	if timedByJob {
		exec.Timeout = left
	}
	if err := b.Target.Do(ctx, ops...); err != nil || exec.Err != nil {
		return err
	}
	if b.note != "" && b.poll <= 0 {
		b.leave(errLeftRunning)
		return errLeftRunning
	}
	select {
	case <-b.started:
	default:
		close(b.started)
	}

	poll, err := b.await(ctx, exec)
	switch {
	case err != nil:
		return err
	case poll.State == transport.TimedOut && timedByJob:
		b.leave(errOverdue)
		return errOverdue
	case poll.State == transport.TimedOut:
		exec.Err = abi.ErrTimeout
	case poll.State == transport.Lost:
		exec.Err = errLost
	}
	exec.Status = poll.Status
	return nil
}

var errLost = errors.New("the job is gone without a result, as after a reboot")

// await polls until a job has ended: soon at first, since most jobs are short,
// and then at the task's interval. It outlasts a lost connection.
func (b *background) await(ctx context.Context, exec *transport.Exec) (*transport.Poll, error) {
	interval := max(b.poll, time.Second)
	reported := b.world.Now()
	for wait := 20 * time.Millisecond; ; wait = min(wait*3/2, interval) {
		if err := b.world.Sleep(ctx, wait); err != nil {
			return nil, err
		}
		poll := &transport.Poll{ID: exec.Job.ID, Dir: b.dir, Stdout: exec.Stdout, Stderr: exec.Stderr, Clean: true}
		err := b.Target.Do(ctx, poll)
		now := b.world.Now()
		_, lost := errors.AsType[*transport.UnreachableError](err)
		switch {
		case lost && now.Before(b.deadline):
		case err != nil || poll.Err != nil:
			return nil, errors.Join(err, poll.Err)
		case poll.State != transport.Running:
			return poll, nil
		}
		if now.Sub(reported) >= interval {
			reported = now
			select {
			case b.polled <- struct{}{}:
			default:
			}
		}
	}
}

// Wait waits for the async actions that only the controller can finish.
func (r *Runner) Wait(ctx context.Context) {
	r.background.Range(func(_, v any) bool {
		if b, _ := v.(*background); !b.finished() {
			r.Emit(event.Message{Level: event.Notice, Text: "Waiting for the async job " + b.id + ", whose action has steps left"})
			select {
			case <-b.done:
			case <-ctx.Done():
			}
		}
		return true
	})
}
