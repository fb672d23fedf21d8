// Package event is the one stream by which a run tells what it does. Output,
// the journal and embedding programs are all consumers of it.
//
// Events arrive one at a time, in order, and never hold a no_log value.
package event

import (
	"fmt"
	"time"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/base/trait"
)

// An Event is one of this package's types, by value.
type Event interface{ event() }

// PlayStart begins a play, or its next serial batch. Hosts is empty when its
// pattern matched none.
type PlayStart struct {
	Name     string
	Pattern  string // of its hosts
	Pos      problem.Pos
	Strategy string
	Lockstep bool // all hosts end a step before any begins a later one
	Forks    int
	Batch    int // from 1
	Hosts    []string
}

// A Task is one step of a play, as one host met it.
type Task struct {
	Step    string // opaque; equal for hosts at the same place of the same batch
	Name    string // with its role, as "web : Install"
	Action  string // without "ansible.builtin."
	Written string // the action, as the playbook has it
	Role    string
	Tags    []string  // with those that it inherits, but no template
	Traits  trait.Set // of the action
	Pos     problem.Pos
	Handler bool
	Errand  bool // a handler that the strategy runs, whose failure does not fail the host
	Bridged bool // runs one of Ansible's modules, outside the sandbox
}

// TaskStart says that a host begins a task.
type TaskStart struct {
	Task *Task
	Host string
}

// A Status is how a task, or one item of its loop, ended.
type Status uint8

// The ways a task can end.
const (
	OK Status = iota
	Changed
	Skipped
	Failed
	Unreachable
)

func (s Status) String() string {
	return [...]string{"ok", "changed", "skipped", "failed", "unreachable"}[s]
}

// Output is lines that a command has just written, in a run that asks for them.
// Only the last of a command's may lack its line break.
type Output struct {
	Task   *Task
	Host   string
	Stderr bool
	Text   string
}

// A Result is what a task, or one item of its loop, gave on a host.
type Result struct {
	Task     *Task
	Host     string
	Delegate string // where it ran, if elsewhere
	Status   Status
	Values   value.Dict // what register would hold
	Diff     any        // the action's diff, a dict or a list of them, when asked for
	Show     bool       // Values are the point of the task, as with debug
	Check    bool       // ran in check mode
	NoLog    bool       // Values were censored
}

// ItemDone ends one item of a loop.
type ItemDone struct {
	Result
	Label  any  // the item, or its loop_control.label
	Secret bool // as in [TaskDone], so far
}

// TaskDone ends a task on a host. A loop's Values hold its items' results only
// if the task registers them.
type TaskDone struct {
	Result
	Looped  bool
	Ignored bool // failed or unreachable, but told to go on
	Rescued bool // failed inside a block that has a rescue
	Secret  bool // it read a secret or has no_log, so its output is not to be stored
	Took    time.Duration
}

// Retry says that a task's until was false, or its async job is still running.
type Retry struct {
	Result
	Left   int    // further tries
	Job    string // the job's id, for a poll
	Secret bool   // as in [TaskDone], so far
}

// Included says that hosts enter a file or a role.
type Included struct {
	Task   *Task
	Name   string
	Hosts  []string
	Looped bool
	Label  any
}

// Notified says that a handler will run on a host at its next flush.
type Notified struct{ Handler, Host string }

// Halted says that a play ended early, and why.
type Halted struct {
	Reason    string
	Untouched []string // hosts that had not begun it
}

// A Level is how much a [Message] matters.
type Level uint8

// The levels of a message.
const (
	Detail  Level = iota // shown only with -v
	Notice               // such as a strategy's status, or a hint
	Warning              // something the user should mend
)

// A Message is a line for the operator.
type Message struct {
	Level Level
	From  string // a plugin's name, if one said it
	Text  string
}

// A Tally counts one host's tasks, as Ansible's PLAY RECAP does.
type Tally struct {
	Host                                                        string
	OK, Changed, Unreachable, Failed, Skipped, Rescued, Ignored int
}

// A Count is one column of a recap.
type Count struct {
	Name string
	N    int
}

// String gives it with its padding, as "ok=2   ".
func (c Count) String() string { return fmt.Sprintf("%s=%-4d", c.Name, c.N) }

// Counts returns the columns in the order of a recap.
func (t Tally) Counts() []Count {
	return []Count{
		{"ok", t.OK}, {"changed", t.Changed}, {"unreachable", t.Unreachable}, {"failed", t.Failed},
		{"skipped", t.Skipped}, {"rescued", t.Rescued}, {"ignored", t.Ignored},
	}
}

// Recap ends a playbook.
type Recap struct {
	Hosts      []Tally    // sorted by name
	Stats      value.Dict // from set_stats, by host; "_run" holds the run's own
	Handshakes int
	RoundTrips int
	ReadAhead  ReadAhead
	CutShort   bool // plays, or batches of one, were left out
}

// ReadAhead counts the requests to targets that were guessed. Each that was used saved a round trip.
type ReadAhead struct{ Hints, Used int }

func (PlayStart) event() {}
func (TaskStart) event() {}
func (Output) event()    {}
func (ItemDone) event()  {}
func (TaskDone) event()  {}
func (Retry) event()     {}
func (Included) event()  {}
func (Notified) event()  {}
func (Halted) event()    {}
func (Decision) event()  {}
func (Account) event()   {}
func (Message) event()   {}
func (Recap) event()     {}
