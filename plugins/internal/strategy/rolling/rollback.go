package rolling

import (
	"cmp"
	"slices"

	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

// abort ends a rollout in which too many hosts have failed.
func (r *rollout) abort() error {
	reason := cmp.Or(r.cause, "a host failed") + ", which the play does not tolerate"
	if r.failures > r.tolerated() {
		reason = r.cause
		if r.failures > 1 || r.tolerated() > 0 {
			reason += sdk.Sprintf("; that makes %d, and max_failures allows %d", r.failures, r.tolerated())
		}
	}
	if !r.rollsBack() || r.waves == 0 {
		r.Stop(reason)
		return nil
	}
	r.Remember(abi.DictOf(reasonKey, reason, batchKey, r.Batch))
	return r.rollBack(reason)
}

// resumeRollback goes on with one that began in a batch. Those before it only catch
// up, so that the handlers find every host's variables as they were.
func (r *rollout) resumeRollback(reason string, batch int) error {
	switch {
	case r.Batch < batch && r.Later > 0:
		r.drop("the rollout was given up", r.where((*host).isParked))
		return nil
	case r.rollback == "":
		return sdk.Errorf("the run had begun to roll back, and rollback names no handler now").Fix("put that option back, or start a new run")
	}
	return r.rollBack(reason)
}

// rollBack undoes each wave of the play, the newest first.
func (r *rollout) rollBack(reason string) error {
	others, err := r.others()
	if err != nil {
		return err
	}
	all := slices.Concat(r.hosts, others)
	r.Decide("rollback", reason)
	back, _, err := r.handle(r.after, filter(all, func(h *host) bool { return h.mark == preparing && !h.lost }))
	if err != nil {
		return err
	}
	r.mark(untouched, back)
	// A resumed run finishes the wave that is out of service before it takes out another.
	for _, wave := range slices.Concat(
		newestFirst(filter(all, marked(rollingBack, returning))),
		newestFirst(filter(all, marked(updating, updated, failed))),
		newestFirst(filter(all, marked(stuck))),
	) {
		if err := r.undo(wave); err != nil {
			return err
		}
	}

	if left := filter(all, marked(stuck)); len(left) > 0 {
		r.drop("it failed to roll back", left)
		r.StopRolledBack(sdk.Sprintf("%s, and the rollback failed on %d of the hosts; --resume tries those again", reason, len(left)))
	} else {
		r.StopRolledBack(reason + ", so the rollout was rolled back")
	}
	return nil
}

// undo rolls one wave back, between the handlers before and after.
func (r *rollout) undo(wave []*host) error {
	serving := filter(wave, marked(updated))
	hosts := filter(wave, func(h *host) bool { return h.mark != returning })
	r.mark(rollingBack, hosts)
	prepared, unprepared, err := r.handle(r.before, filter(hosts, func(h *host) bool { return !h.out }))
	if err != nil {
		return err
	}
	undone, broken, err := r.handle(r.rollback, slices.Concat(filter(hosts, func(h *host) bool { return h.out }), prepared))
	if err != nil {
		return err
	}
	r.mark(returning, undone)
	r.mark(stuck, slices.Concat(unprepared, broken))
	serving = filter(serving, marked(stuck))

	undone = filter(wave, marked(returning))
	r.rest(undone)
	back, away, err := r.handle(r.after, undone)
	if err != nil {
		return err
	}
	r.mark(rolledBack, back)
	r.mark(stuck, away)
	return r.spare(serving)
}

// spare puts back the hosts that were in service, could not be rolled back, and are still
// healthy. Otherwise a fault in the rollback itself would take the whole fleet out.
func (r *rollout) spare(hosts []*host) error {
	healthy, _, err := r.handle(r.check, hosts)
	if err == nil {
		_, _, err = r.handle(r.after, healthy)
	}
	return err
}
