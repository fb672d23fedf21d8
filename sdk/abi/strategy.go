package abi

// Report tells a strategy what its hosts did. The first one parks them all.
//
//abi:host
type Report struct {
	Events []HostEvent
	Halted Halt // why no further task starts, for a strategy that declares [Declaration.WindsUp]
}

// A Halt is why the play starts no further task in a batch.
type Halt string

// The halts.
const (
	HaltFailures Halt = "failures" // more hosts have failed than the play allows, or a failure was fatal to all
	HaltMeta     Halt = "meta"     // a task ended the batch or the play
)

// A HostOutcome is how a host's last step, or its whole play, ended.
type HostOutcome string

// The outcomes. A host that has not begun has none.
const (
	OK          HostOutcome = "ok"
	Changed     HostOutcome = "changed"
	Skipped     HostOutcome = "skipped"
	Failed      HostOutcome = "failed"
	Unreachable HostOutcome = "unreachable"
	Ended       HostOutcome = "ended" // by meta, or because the play stopped
)

// A HostEvent says that a host is parked before Step, or else that it is Done.
type HostEvent struct {
	Host    int         // an index into [RunStrategy.Hosts]
	Done    bool        // it has left the play; this may also happen while it is parked
	Step    []byte      // opaque, but steps sort in the play's order, as by memcmp with the shorter first
	Outcome HostOutcome // of its last step, or if Done of its play
	Millis  int         // since it was advanced
	// Held says that Step went as Outcome says, and that the host waits there as its
	// [Advance] asked. Another [Advance] tries the task again, and [Fail] lets the failure stand.
	Held bool
	// Unknown says that a held host's action had been sent, so it may have been carried out.
	Unknown bool
}

// Until says how far an [Advance] goes. With the last three, a host that is there already
// stays, and is reported again.
type Until string

// The distances.
const (
	UntilOne      Until = "one"       // one step
	UntilStep     Until = "step"      // park before the first step that sorts at or after [Advance.Step]
	UntilEnd      Until = "end"       // the whole play, handlers included
	UntilTask     Until = "task"      // park before the next task that has Name
	UntilTag      Until = "tag"       // park before the next task that has the tag [Advance.Name]
	UntilCaughtUp Until = "caught_up" // replay what it had finished before the run was resumed, and do nothing new
)

// Advance lets parked hosts go on.
//
//abi:command
type Advance struct {
	Hosts []int
	Until Until
	Step  []byte
	// Name is a task's or a tag. If the [Outline] lacks it the call ends, and no host moves.
	Name string
	// HoldFailed holds a host whose task fails with no rescue around it, unless the task is run_once.
	HoldFailed bool
	// HoldUnreachable holds a host that cannot be reached, unless the task is run_once.
	HoldUnreachable bool
}

// Fail makes parked hosts fail where they stand, as a failed task would. Each is
// reported again: parked in a rescue, or done.
//
//abi:command
type Fail struct {
	Hosts  []int
	Reason string
}

// Stop lets running tasks finish, starts no other, and fails the run, even if every host
// is done. The guest may then finish at once.
//
//abi:command
type Stop struct {
	Reason     string
	RolledBack bool // the strategy has undone its hosts' work, so the run exits with 2 even if some are unreachable
}

// Status shows the operator how the rollout stands.
//
//abi:command
type Status struct{ Text string }

// Query reads variables and facts of a strategy's hosts.
//
//abi:operation effect=looks grant=variables,facts immediate
type Query struct {
	Hosts []int
	Names []string
	Facts []string // without the ansible_ prefix
	Outcome
	Answers []Answer // one for each of Hosts
}

// An Answer holds those of a [Query]'s names that one host defines.
type Answer struct{ Values, FactValues Dict }

// Ask puts a question to the operator. No answer means no.
//
//abi:operation effect=looks
type Ask struct {
	Name     string // by which it can be approved in advance
	Question string
	Outcome
	Approved bool
}
