// Package rolling is the built-in strategy that updates hosts in waves, and rolls them
// back if too many fail. It uses only what the SDK offers any strategy.
//
// Each host's mark is written before the work that it names, so a resumed run
// knows what may have happened:
//
//	untouched ─▶ being prepared ─▶ being updated ─▶ updated, or failed
//	    ▲─────────────┘                  └───────────────┤
//	                                                     ▼
//	rolled back, or failed to roll back ◀─ being put back ◀─ being rolled back
package rolling

import (
	"slices"

	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

// Plugins lists this package's plugins, for a module to register.
var Plugins = []sdk.Plugin{sdk.Strategy[options]("rolling")}

// The marks.
const (
	untouched   = ""
	preparing   = "being prepared" // its tasks have not begun
	updating    = "being updated"
	updated     = "updated"
	failed      = "failed"
	rollingBack = "being rolled back"
	returning   = "being put back" // only the handler after is left
	rolledBack  = "rolled back"
	stuck       = "failed to roll back"
)

// The keys of what is remembered.
const (
	wavesKey    = "waves"
	approvedKey = "approved"
	failuresKey = "failures"
	reasonKey   = "rolling back because"
	batchKey    = "rolling back from batch"
	waveOfKey   = "wave of " // and a host's name
)

// A rollout is one batch on its way.
type rollout struct {
	fleet
	*options

	waves    int // begun so far, in the whole play
	approved bool
	failures int
	cause    string // of the last failure
	stale    bool   // the probe has not run since the last wave or wait
	warned   bool   // of a variable that a check lacks
	declined bool   // the operator said no
}

// Run implements [sdk.Strategist].
func (o *options) Run(batch *sdk.Rollout) error {
	if err := o.parse(batch); err != nil || len(batch.Hosts) == 0 {
		return err
	}
	r := &rollout{fleet: newFleet(batch, o.retry), options: o}
	if r.await(); r.Resumed {
		r.CatchUp(r.send(r.where((*host).isParked))...)
		r.await()
	}
	kept, err := r.recall()
	if err != nil {
		return err
	}
	if reason, ok := kept.At(reasonKey).(string); ok {
		from, _ := kept.At(batchKey).(int)
		return r.resumeRollback(reason, from)
	}
	if err := r.forward(); err != nil {
		return err
	}
	if r.doomed() {
		return r.abort()
	}
	if r.Halted() != "" {
		r.send(r.where((*host).isParked)) // the play is ending them
		r.await()
	}
	return nil
}

// recall reads what earlier batches and an earlier run have left.
func (r *rollout) recall() (abi.Dict, error) {
	kept, err := r.Recall(wavesKey, approvedKey, failuresKey, reasonKey, batchKey)
	if err != nil {
		return nil, err
	}
	r.waves, _ = kept.At(wavesKey).(int)
	r.approved, _ = kept.At(approvedKey).(bool)
	if r.Earlier > 0 {
		r.failures, _ = kept.At(failuresKey).(int)
	} else if kept.At(failuresKey) != nil {
		r.Remember(abi.DictOf(failuresKey, nil)) // a resumed run tries those hosts again
	}
	return kept, r.learn(r.hosts)
}

// forward updates hosts until none is left, or the rollout must end.
func (r *rollout) forward() error {
	if err := r.gatherFacts(); err != nil || r.ended() {
		return err
	}
	stages, err := r.stages()
	if err != nil {
		return err
	}
	if err := r.recover(); err != nil || r.ended() {
		return err
	}
	if err := r.lookOver(); err != nil {
		return err
	}
	for _, s := range stages {
		if err := r.runStage(s); err != nil {
			return err
		}
	}
	return nil
}

// gatherFacts does so on all hosts first, since the handlers and the order may need them.
func (r *rollout) gatherFacts() error {
	standings, err := r.Survey(indexes(r.hosts)...)
	if err != nil {
		return err
	}
	hosts := r.where(func(h *host) bool {
		next := standings[h.index].Next
		return h.isParked() && next != nil && next.Section == abi.SectionFacts
	})
	_, lost := r.drive(hosts, r.Step, true)
	r.count("gathering facts", lost)
	return nil
}

// recover finishes what an earlier run left half done. That comes first, since those hosts may be out of service.
func (r *rollout) recover() error {
	if err := r.withdraw(r.where(marked(preparing))); err != nil {
		return err
	}
	for _, wave := range newestFirst(r.where(marked(updating, failed))) {
		if r.ended() {
			break
		}
		if _, err := r.awaitWindow(); err != nil {
			return err
		}
		r.Decide("wave", sdk.Sprintf("number %d again", wave[0].wave), indexes(wave)...)
		if err := r.runWave(wave, wave[0].wave); err != nil {
			return err
		}
	}
	return nil
}

func (r *rollout) runStage(s *stage) error {
	for s.open(); s.hasMore() && !r.ended(); {
		if err := r.gate(); err != nil || r.ended() {
			return err
		}
		wave, err := r.choose(s)
		if err != nil || r.ended() {
			return err
		}
		if len(wave) == 0 {
			continue
		}
		r.Decide("wave", sdk.Sprintf("number %d%s", r.waves+1, s.suffix()), indexes(wave)...)
		if err := r.runWave(wave, r.waves+1); err != nil {
			return err
		}
	}
	return nil
}

// runWave takes hosts out of service, through their tasks and the check, and back.
func (r *rollout) runWave(wave []*host, number int) error {
	r.stale = true
	r.mark(preparing, filter(wave, marked(untouched)))
	r.mark(updating, filter(wave, marked(updated))) // the play has gained tasks since
	ready, err := r.must(r.before, wave)
	if err != nil {
		return err
	}
	for _, h := range ready {
		h.out = true
	}
	if err := r.confirm(ready); err != nil {
		return err
	}
	if r.ended() {
		ready = nil
	}
	r.begin(ready, number)
	if err := r.withdraw(filter(wave, marked(preparing))); err != nil {
		return err
	}

	through, lost := r.drive(filter(ready, (*host).isParked), r.RunToEnd, false)
	r.count("its tasks", lost)
	r.mark(failed, lost)
	if r.Halted() == abi.HaltFailures {
		through = filter(through, func(h *host) bool { return h.outcome != abi.Ended }) // cut short
	}
	// In a resumed run, a host may have had only the check left.
	return r.conclude(slices.Concat(through, filter(ready, func(h *host) bool { return h.caughtUp })))
}

// begin records that hosts are about to change.
func (r *rollout) begin(hosts []*host, number int) {
	if len(hosts) == 0 {
		return
	}
	r.waves = max(r.waves, number)
	kept := abi.DictOf(wavesKey, r.waves)
	for _, h := range hosts {
		h.wave, h.caughtUp = number, h.state == done
		kept = append(kept, abi.Pair{Key: waveOfKey + h.name, Value: number})
	}
	r.Remember(kept)
	r.mark(updating, hosts)
}

// conclude checks hosts whose tasks are through, and puts the healthy ones back, unless they are to be rolled back.
func (r *rollout) conclude(hosts []*host) (err error) {
	if r.doomed() && r.rollsBack() {
		return nil
	}
	if !r.Check {
		r.rest(hosts)
		if hosts, err = r.must(r.check, hosts); err != nil || r.doomed() && r.rollsBack() {
			return err
		}
	}
	for _, h := range hosts {
		h.out = false
	}
	hosts, err = r.must(r.after, hosts)
	r.mark(updated, hosts)
	return err
}

// withdraw puts back hosts that were prepared, and whose tasks have not begun.
func (r *rollout) withdraw(hosts []*host) error {
	back, err := r.must(r.after, hosts)
	r.mark(untouched, back)
	return err
}

// rest gives hosts that have changed their time to settle.
func (r *rollout) rest(hosts []*host) {
	if len(hosts) > 0 && r.settle > 0 {
		r.Decide("wait", r.settle.String()+" to settle", indexes(hosts)...)
		r.Sleep(r.settle)
	}
}

// must runs a handler, fails the hosts on which it does not succeed, and returns the others.
func (r *rollout) must(handler string, hosts []*host) ([]*host, error) {
	good, bad, err := r.handle(handler, hosts)
	if bad = filter(bad, func(h *host) bool { return !h.lost }); len(bad) > 0 {
		r.drop(sdk.Sprintf("the handler %q did not succeed", handler), bad)
		r.count(sdk.Sprintf("the handler %q", handler), bad)
		r.mark(failed, filter(bad, marked(updating)))
	}
	return good, err
}

// count adds hosts that have failed at something to those that max_failures limits.
func (r *rollout) count(at string, hosts []*host) {
	if len(hosts) > 0 {
		r.failures += len(hosts)
		r.cause = sdk.Sprintf("%s failed at %s", hosts[0].name, at)
		r.Remember(abi.DictOf(failuresKey, r.failures))
	}
}

func (r *rollout) tolerated() int { return r.maxFailures.of(len(r.Hosts) + r.Earlier + r.Later) }

// doomed reports whether too many hosts have failed.
func (r *rollout) doomed() bool { return r.failures > r.tolerated() || r.Halted() == abi.HaltFailures }

// ended reports whether no further wave is to begin.
func (r *rollout) ended() bool { return r.doomed() || r.Halted() != "" || r.declined }

func (r *rollout) rollsBack() bool { return r.rollback != "" && !r.Check }
