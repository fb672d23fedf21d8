package abi

import "slices"

// This file holds what a strategy needs beyond moving hosts: to see the play, to run
// its handlers, and to keep and tell what it has decided.

// A Section is a part of a play.
type Section string

// The sections. The tasks of a play's roles are among its tasks.
const (
	SectionFacts     Section = "facts"
	SectionPreTasks  Section = "pre_tasks"
	SectionTasks     Section = "tasks"
	SectionPostTasks Section = "post_tasks"
	SectionHandlers  Section = "handlers"
)

// A StepInfo describes a step of the play.
type StepInfo struct {
	Step    []byte // as in a [HostEvent]
	Name    string // the task's, as written; empty for a step that only joins tasks
	Role    string // the one that the task is in
	Tags    []string
	Section Section
}

// Names reports whether s is a task that m names, by its name or by a tag.
func (m *Advance) Names(s *StepInfo) bool {
	if m.Until == UntilTag {
		return slices.Contains(s.Tags, m.Name)
	}
	return m.Name == s.Name || s.Role != "" && m.Name == s.Role+" : "+s.Name
}

// Outline lists the steps that are known in advance and that the run's tags select, in
// order. It lacks what an include brings in. Handlers come last, and have no [StepInfo.Step].
//
//abi:operation effect=looks
type Outline struct {
	Outcome
	Steps []StepInfo
}

// Survey says how hosts of the play stand.
//
//abi:operation effect=looks
type Survey struct {
	Hosts []int
	Outcome
	Standings []Standing // one for each of Hosts
}

// A Standing is one host's part of a [Survey].
type Standing struct {
	Name string
	Mark string    // its last [Mark] in this play
	Next *StepInfo // what it is parked before, if it is
}

// RunHandler runs one of the play's handlers on any of its hosts, at once, within
// forks and throttle. A handler that fails does not fail its host. A resumed run never
// replays it. If the play has no such handler, the error's code is not_found.
//
//abi:operation effect=looks
type RunHandler struct {
	Name    string // as for notify: a handler's, or a topic that several listen to
	Hosts   []int  // with none, it only checks the name
	Results bool   // give each host's result, which takes the grant "handlers"
	Outcome
	Handled []Handled // one for each of Hosts
}

// Handled is how a [RunHandler] went on one host.
type Handled struct {
	Outcome HostOutcome // ended if the run stopped before it was through
	Unknown bool        // the host was lost after an action had been sent
	Result  Dict        // of its last task that was not skipped; empty if that read a secret or has no_log
}

// Drop takes parked or done hosts of the batch out of the run as failed, with no rescue
// or always. One that was parked is reported as done.
//
//abi:command
type Drop struct {
	Hosts  []int
	Reason string
}

// Decide tells the operator and the journal of a decision.
//
//abi:command
type Decide struct {
	Kind  string // one word in lower case, such as wave
	Text  string
	Hosts []int // those that it is about, if any
}

// Mark says what has become of hosts of the play. A mark lasts as what is given to
// [Remember] does, and the play ends with an account of its hosts by their marks.
//
//abi:command
type Mark struct {
	Hosts []int
	As    string // a few words, such as "rolled back"; empty for untouched
}

// Remember keeps values for the play's later batches, and for a resumed run. They are in
// the journal before any later message has an effect.
//
//abi:command
type Remember struct {
	Values Dict // by keys that are text; null forgets a key
}

// Recall reads what was given to [Remember].
//
//abi:operation effect=looks
type Recall struct {
	Keys []string
	Outcome
	Values Dict // of those of Keys that have one
}
