package worker

import (
	"context"
	"errors"
	"sync"
	"time"

	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/temporal"

	"github.com/drover-run/drover/cmd/drover-cluster/internal/child"
	"github.com/drover-run/drover/cmd/drover-cluster/internal/launch"
)

// A pulse is a slice's heartbeat, and the lease that it earns. Temporal gives a slice
// up a whole time-out after the last heartbeat arrived. The lease ends half a
// time-out after that heartbeat was sent, and the process is gone a quarter later.
//
// It does not use activity.RecordHeartbeat, which batches, and never says whether a
// heartbeat arrived.
type pulse struct {
	*worker
	run     launch.Run
	token   []byte
	timeout time.Duration
	leases  chan child.Lease // holds the newest
	// abort ends what prepares the run.
	abort context.CancelCauseFunc

	beating sync.Mutex // heartbeats must arrive in order
	lease   child.Lease
	missed  bool

	mu       sync.Mutex
	progress launch.Progress
}

var errAborted = errors.New("the slice was cancelled, or its worker lost contact or is ending")

func (w *worker) newPulse(ctx context.Context, abort context.CancelCauseFunc) *pulse {
	info := activity.GetInfo(ctx)
	return &pulse{worker: w, run: runOf(ctx), token: info.TaskToken, timeout: info.HeartbeatTimeout, leases: make(chan child.Lease, 1), abort: abort}
}

func (p *pulse) grace() time.Duration { return p.timeout / 4 }

// interval gives a lease five chances of renewal. Temporal Cloud counts each heartbeat
// against the namespace's rate, and a slice that it throttles for long loses its lease.
func (p *pulse) interval() time.Duration { return p.timeout / 10 }

// keep beats until ctx ends, and at once when the worker is told to kill its tasks.
func (p *pulse) keep(ctx context.Context) {
	for quit := p.quit.Done(); ; {
		select {
		case <-ctx.Done():
			return
		case <-quit:
			quit = nil
		case <-time.After(p.interval()):
		}
		p.beatNow(ctx)
	}
}

// beatNow reports whether the heartbeat arrived.
func (p *pulse) beatNow(ctx context.Context) bool {
	p.beating.Lock()
	defer p.beating.Unlock()
	return p.beat(ctx)
}

// beat is beatNow for a caller that holds the lock.
func (p *pulse) beat(ctx context.Context) bool {
	ctx, cancel := context.WithTimeout(ctx, p.timeout/4)
	defer cancel()
	progress := p.progressNow()

	sent := time.Now()
	err := p.cluster.Temporal.RecordActivityHeartbeat(ctx, p.token, progress)
	_, disowned := errors.AsType[*serviceerror.NotFound](err)
	cancelled := temporal.IsCanceledError(err)
	arrived := err == nil || cancelled
	if arrived {
		p.lease.Until = sent.Add(p.timeout / 2)
	}
	p.missed = p.missed || !arrived
	p.lease.Kill = p.lease.Kill || disowned || p.quit.Err() != nil || cancelled && p.cluster.Killed(ctx, p.run)
	p.lease.Stop = p.lease.Stop || p.lease.Kill || cancelled
	if p.missed || p.lease.Stop {
		p.abort(errAborted)
	}
	select {
	case <-p.leases:
	default:
	}
	p.leases <- p.lease
	return arrived
}

// begin tells Temporal that hosts are about to be touched, and returns the first
// lease. After a missed heartbeat it does not, since that one could still arrive
// and take the word back.
func (p *pulse) begin(ctx context.Context, log string) (child.Lease, bool) {
	p.beating.Lock()
	defer p.beating.Unlock()
	if p.missed || p.lease.Stop {
		return p.lease, false
	}
	p.update(func(progress *launch.Progress) { progress.Begun, progress.Log = true, log })
	arrived := p.beat(ctx)
	return p.lease, arrived && !p.lease.Stop
}

// advance takes in how far the process has got.
func (p *pulse) advance(to launch.Progress) {
	p.update(func(progress *launch.Progress) {
		progress.Task, progress.Results, progress.Failed = to.Task, to.Results, to.Failed
	})
}

func (p *pulse) update(change func(*launch.Progress)) {
	p.mu.Lock()
	defer p.mu.Unlock()
	change(&p.progress)
}

func (p *pulse) progressNow() launch.Progress {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.progress
}

// regain waits until Temporal can be told a result, for as long as it would listen.
func (p *pulse) regain(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, p.timeout)
	defer cancel()
	p.beating.Lock()
	defer p.beating.Unlock()
	for !p.beat(ctx) && !p.lease.Kill {
		if sleep(ctx, p.interval()) != nil {
			return
		}
	}
}
