package sdk

import "github.com/drover-run/drover/sdk/abi"

// This file holds what a strategy does beyond moving hosts.

// Outline lists the play's steps, as far as they are known in advance.
func (r *Rollout) Outline() ([]abi.StepInfo, error) {
	var op abi.Outline
	err := r.Do(&op)
	return op.Steps, err
}

// Survey gives each host's name and mark, and the step that it is parked before.
func (r *Rollout) Survey(hosts ...int) ([]abi.Standing, error) {
	op := abi.Survey{Hosts: hosts}
	err := r.Do(&op)
	return op.Standings, err
}

// Handle runs one of the play's handlers on hosts, and waits to say how it went on each.
// A failure there does not fail the host: see [Rollout.Drop]. With no hosts it only checks
// the name. To see results, or to run several side by side, use [abi.RunHandler].
func (r *Rollout) Handle(name string, hosts ...int) ([]abi.Handled, error) {
	op := abi.RunHandler{Name: name, Hosts: hosts}
	err := r.Do(&op)
	return op.Handled, err
}

// Drop takes parked or done hosts out of the run as failed, with no rescue or always.
// One that was parked is reported as done.
func (r *Rollout) Drop(reason string, hosts ...int) {
	if len(hosts) > 0 {
		r.send(&abi.Drop{Hosts: hosts, Reason: reason})
	}
}

// StopRolledBack is [Rollout.Stop] for a strategy that has undone its hosts' work.
func (r *Rollout) StopRolledBack(reason string) { r.send(&abi.Stop{Reason: reason, RolledBack: true}) }

// Decide tells the operator and the journal of a decision. Kind is one word, such as "wave".
func (r *Rollout) Decide(kind, text string, hosts ...int) {
	r.send(&abi.Decide{Kind: kind, Text: text, Hosts: hosts})
}

// Mark says what has become of hosts, such as "updated". Marks last through the play's
// batches and across a resume, and the play ends with an account of its hosts by them.
func (r *Rollout) Mark(as string, hosts ...int) {
	if len(hosts) > 0 {
		r.send(&abi.Mark{Hosts: hosts, As: as})
	}
}

// Remember keeps values for the play's later batches and for a resumed run: all of them,
// or after a kill none. Remember what you are about to do before you do it.
func (r *Rollout) Remember(values abi.Dict) { r.send(&abi.Remember{Values: values}) }

// Recall returns what [Rollout.Remember] has kept under keys.
func (r *Rollout) Recall(keys ...string) (abi.Dict, error) {
	op := abi.Recall{Keys: keys}
	err := r.Do(&op)
	return op.Values, err
}
