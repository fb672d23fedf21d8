package abi

// Report tells a strategy what its hosts did. The first one parks them all.
type Report struct {
	Events []HostEvent
	Halted Halt // why no further task starts, for a strategy that declares WindsUp
}

// MessageName implements [Named].
func (*Report) MessageName() string { return "report" }

// Fields implements [Message].
func (m *Report) Fields(f *Fields) {
	Structs(f, "events", &m.Events)
	f.String("halted", (*string)(&m.Halted))
}

// A Halt is why the play starts no further task in a batch.
type Halt string

// The halts.
const (
	HaltFailures Halt = "failures" // more hosts have failed than the play allows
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
	Host    int
	Done    bool
	Step    []byte // opaque, but steps sort bytewise in the play's order
	Outcome HostOutcome
	Millis  int // since it was advanced
	// Held says that Step went as Outcome says, and that the host waits there as its
	// [Advance] asked. Another Advance tries the task again, and [Fail] lets the failure stand.
	Held bool
	// Unknown says that a held host's action had been sent, so it may have been carried out.
	Unknown bool
}

// Fields implements [Message].
func (m *HostEvent) Fields(f *Fields) {
	f.Int("host", &m.Host)
	f.Bool("done", &m.Done)
	f.Bytes("step", &m.Step)
	f.String("outcome", (*string)(&m.Outcome))
	f.Int("millis", &m.Millis)
	f.Bool("held", &m.Held)
	f.Bool("unknown", &m.Unknown)
}

// Until says how far an [Advance] goes.
type Until string

// The distances.
const (
	UntilOne  Until = "one"  // one step
	UntilStep Until = "step" // park before the first step that sorts at or after Step
	UntilEnd  Until = "end"  // the whole play, handlers included

	// With these, a host that is there already stays, and is reported again.
	UntilTask     Until = "task"      // park before the next task that has Name
	UntilTag      Until = "tag"       // park before the next task that has the tag Name
	UntilCaughtUp Until = "caught_up" // replay what it had finished before the run was resumed, and do nothing new
)

// Advance lets parked hosts go on. Like [Fail], [Stop] and [Status] it gets no
// reply.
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

// MessageName implements [Named].
func (*Advance) MessageName() string { return "advance" }

// Fields implements [Message].
func (m *Advance) Fields(f *Fields) {
	f.Ints("hosts", &m.Hosts)
	f.String("until", (*string)(&m.Until))
	f.Bytes("step", &m.Step)
	f.String("name", &m.Name)
	f.Bool("hold_failed", &m.HoldFailed)
	f.Bool("hold_unreachable", &m.HoldUnreachable)
}

// Fail makes parked hosts fail where they stand, as a failed task would. Each is
// reported again: parked in a rescue, or done.
type Fail struct {
	Hosts  []int
	Reason string
}

// MessageName implements [Named].
func (*Fail) MessageName() string { return "fail" }

// Fields implements [Message].
func (m *Fail) Fields(f *Fields) {
	f.Ints("hosts", &m.Hosts)
	f.String("reason", &m.Reason)
}

// Stop lets running tasks finish, starts no other, and fails the run.
type Stop struct {
	Reason     string
	RolledBack bool // the strategy has undone its hosts' work, so the run exits with 2 even if some are unreachable
}

// MessageName implements [Named].
func (*Stop) MessageName() string { return "stop" }

// Fields implements [Message].
func (m *Stop) Fields(f *Fields) {
	f.String("reason", &m.Reason)
	f.Bool("rolled_back", &m.RolledBack)
}

// Status shows the operator how the rollout stands.
type Status struct{ Text string }

// MessageName implements [Named].
func (*Status) MessageName() string { return "status" }

// Fields implements [Message].
func (m *Status) Fields(f *Fields) {
	f.String("text", &m.Text)
}

// Query reads variables and facts of a strategy's hosts.
type Query struct {
	Hosts []int
	Names []string
	Facts []string
	Outcome
	Answers []Answer // one for each of Hosts
}

// MessageName implements [Named].
func (*Query) MessageName() string { return "query" }

// Effect implements [Op].
func (*Query) Effect() Effect { return Looks }

// Fields implements [Message].
func (m *Query) Fields(f *Fields) {
	f.Ints("hosts", &m.Hosts)
	f.Strings("names", &m.Names)
	f.Strings("facts", &m.Facts)
	f.Reply()
	Structs(f, "answers", &m.Answers)
}

// An Answer holds those of a [Query]'s names that one host defines.
type Answer struct{ Values, FactValues Dict }

// Fields implements [Message].
func (m *Answer) Fields(f *Fields) {
	f.Dict("values", &m.Values)
	f.Dict("fact_values", &m.FactValues)
}

// Ask puts a question to the operator. No answer means no.
type Ask struct {
	Name     string // by which it can be approved in advance
	Question string
	Outcome
	Approved bool
}

// MessageName implements [Named].
func (*Ask) MessageName() string { return "ask" }

// Effect implements [Op].
func (*Ask) Effect() Effect { return Looks }

// Fields implements [Message].
func (m *Ask) Fields(f *Fields) {
	f.String("name", &m.Name)
	f.String("question", &m.Question)
	f.Reply()
	f.Bool("approved", &m.Approved)
}
