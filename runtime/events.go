package runtime

import (
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/base/event"
)

// An Event is one of the types below, by value. None holds a no_log value, and
// vault values are masked.
type Event = event.Event

// The events, in the order in which a play gives them.
type (
	// PlayStart begins a play or its next serial batch, with its Name and Hosts.
	PlayStart = event.PlayStart
	// TaskStart says that a Host begins a Task.
	TaskStart = event.TaskStart
	// Output is Text that a command has just written, if the request has Stream.
	Output = event.Output
	// Retry is a Result after which a task is tried again, or polled.
	Retry = event.Retry
	// ItemDone is the Result of one item of a loop, with its Label.
	ItemDone = event.ItemDone
	// TaskDone is a task's Result on a host, with how long it Took, and whether a
	// failure was Ignored or Rescued. If it read a Secret, don't store its Values.
	TaskDone = event.TaskDone
	// Included says that Hosts enter the file or role of a Name.
	Included = event.Included
	// Notified says that a Handler will run on a Host.
	Notified = event.Notified
	// Halted gives the Reason why a play ended early, and the hosts left Untouched.
	Halted = event.Halted
	// Decision is one of a Strategy's: its Kind, a Text, and the Hosts that it is about.
	Decision = event.Decision
	// Account ends a play whose Strategy has marked hosts. Its Marks say what became of each.
	Account = event.Account
	// Message is Text for the operator, at a Level.
	Message = event.Message
	// Recap ends a playbook, with a Tally for each of its Hosts, its counts of
	// Handshakes and RoundTrips, and whether failures have CutShort its plays.
	Recap = event.Recap
)

// What events are made of.
type (
	// A Task has a Name, an Action and a Pos.
	Task = event.Task
	// A Result has the Task, the Host, a Status, and the Values that register would hold.
	Result = event.Result
	// A Status is how a task ended.
	Status = event.Status
	// A Level is how much a Message matters.
	Level = event.Level
	// A Tally counts a Host's tasks: OK, Changed, Unreachable, Failed, Skipped,
	// Rescued and Ignored.
	Tally = event.Tally
	// Marked is the Hosts that a strategy has marked As one thing.
	Marked = event.Marked
	// A Dict is an immutable, ordered mapping. Read it with Get, At and All. Its
	// values are nil, bool, int, float64, string, []any or Dict.
	Dict = value.Dict
)

// The statuses.
const (
	OK          = event.OK
	Changed     = event.Changed
	Skipped     = event.Skipped
	Failed      = event.Failed
	Unreachable = event.Unreachable
)

// RolledBack is the Kind of a [Decision] that ends a rollout which was undone.
const RolledBack = event.DecisionRolledBack

// The levels.
const (
	Detail  = event.Detail
	Notice  = event.Notice
	Warning = event.Warning
)
