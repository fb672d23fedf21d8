package sdk

import (
	"iter"

	"github.com/drover-run/drover/sdk/abi"
)

// A Strategist is a strategy: it decides which hosts advance, and how far. Its
// arguments are the play's strategy_options. Run returns once every host is
// done, or after [Rollout.Stop]; an error stops the rollout too.
type Strategist interface {
	Declarer
	Run(r *Rollout) error
}

// Strategy makes a plugin of the struct T.
func Strategy[T any, P interface {
	*T
	Strategist
}](name string, aliases ...string) Plugin {
	return newPlugin[T, P](abi.Strategy, name, aliases)
}

// A Rollout is one batch of hosts going through a play. A host is its index in
// Hosts. Only a parked host can be advanced or failed, and the first events park
// them all. The host enforces forks, throttle and failure limits regardless.
type Rollout struct {
	*Call
	Hosts []string
	Forks int
	Check bool // the play is a check, so the host refuses programs, and requests but GET and HEAD

	Batch, Batches int // this one's number, from 1, and how many the play has
	// Earlier and Later count the hosts of the play's other batches. Those have the indexes
	// from len(Hosts) on, for [Rollout.Handle], [Rollout.Survey], [Rollout.Mark] and [abi.Query].
	Earlier, Later int
	Resumed        bool // the run goes on from an earlier one: see [Rollout.CatchUp]

	// Set these to have the hosts that are advanced from then on held at a mishap,
	// as [abi.HostEvent] describes.
	HoldFailed, HoldUnreachable bool

	done int
}

// Halted says why the play starts no further task, if the strategy declares
// [Spec.WindsUp]. Parked hosts are then reported as done.
func (r *Rollout) Halted() abi.Halt { return r.halted }

// Left returns how many hosts [Rollout.Next] has not yet reported as done.
func (r *Rollout) Left() int { return len(r.Hosts) - r.done }

// Next waits for events and returns them. It returns none if no host is left, or
// if one of the given batches is done first.
func (r *Rollout) Next(or ...Batch) []abi.HostEvent {
	for len(r.events) == 0 && r.Left() > 0 {
		for _, b := range or {
			if b.Done() {
				return nil
			}
		}
		r.park()
	}
	events := r.events
	r.events = nil
	for i := range events {
		if events[i].Done {
			r.done++
		}
	}
	return events
}

// Events yields what [Rollout.Next] returns, until no host is left.
func (r *Rollout) Events() iter.Seq[[]abi.HostEvent] {
	return func(yield func([]abi.HostEvent) bool) {
		for r.Left() > 0 {
			if !yield(r.Next()) {
				return
			}
		}
	}
}

// Step lets each of hosts take one step.
func (r *Rollout) Step(hosts ...int) { r.advance(abi.Advance{Hosts: hosts, Until: abi.UntilOne}) }

// RunTo lets hosts go on until their first step that sorts at or after step.
func (r *Rollout) RunTo(step []byte, hosts ...int) {
	r.advance(abi.Advance{Hosts: hosts, Until: abi.UntilStep, Step: step})
}

// RunToEnd lets hosts run the rest of the play, handlers included.
func (r *Rollout) RunToEnd(hosts ...int) { r.advance(abi.Advance{Hosts: hosts, Until: abi.UntilEnd}) }

// RunToTask lets hosts go on until they stand before a task of that name, or are done. If
// the run has no such task the call ends, and no host moves. With no hosts it only checks that.
func (r *Rollout) RunToTask(name string, hosts ...int) {
	r.advance(abi.Advance{Hosts: hosts, Until: abi.UntilTask, Name: name})
}

// RunToTag is [Rollout.RunToTask] for a task with a tag.
func (r *Rollout) RunToTag(tag string, hosts ...int) {
	r.advance(abi.Advance{Hosts: hosts, Until: abi.UntilTag, Name: tag})
}

// CatchUp brings hosts to where they stood before the run was resumed, and does
// nothing to them. Each is reported again, whether or not it has moved.
func (r *Rollout) CatchUp(hosts ...int) {
	r.advance(abi.Advance{Hosts: hosts, Until: abi.UntilCaughtUp})
}

func (r *Rollout) advance(m abi.Advance) {
	if len(m.Hosts) > 0 || m.Name != "" {
		m.HoldFailed, m.HoldUnreachable = r.HoldFailed, r.HoldUnreachable
		r.send(&m)
	}
}

// Fail makes hosts fail where they stand. Each is reported again: parked in a
// rescue, or done.
func (r *Rollout) Fail(reason string, hosts ...int) { r.send(&abi.Fail{Hosts: hosts, Reason: reason}) }

// Stop lets running tasks finish, starts no other, and fails the run.
func (r *Rollout) Stop(reason string) { r.send(&abi.Stop{Reason: reason}) }

// Status shows the operator how the rollout stands.
func (r *Rollout) Status(format string, args ...any) {
	r.send(&abi.Status{Text: Sprintf(format, args...)})
}

// Ask waits for the operator's approval. No answer means no.
func (r *Rollout) Ask(name, question string) (bool, error) {
	op := abi.Ask{Name: name, Question: question}
	err := r.Do(&op)
	return op.Approved, err
}

func runStrategy(c *Call, start abi.Envelope, f *abi.Finish) {
	var m abi.RunStrategy
	must(start.Read(&m))
	f.Err = bind(abi.Strategy, m.Plugin, m.Args).(Strategist).Run(&Rollout{
		Call: c, Hosts: m.Hosts, Forks: m.Forks, Check: m.Check,
		Batch: m.Batch, Batches: m.Batches, Earlier: m.Earlier, Later: m.Later, Resumed: m.Resumed,
	})
}
