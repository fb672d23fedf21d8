package abi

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

// Fields implements [Message].
func (m *StepInfo) Fields(f *Fields) {
	f.Bytes("step", &m.Step)
	f.String("name", &m.Name)
	f.String("role", &m.Role)
	f.Strings("tags", &m.Tags)
	f.String("section", (*string)(&m.Section))
}

// Outline lists the steps that are known in advance and that the run's tags select, in
// order. It lacks what an include brings in. Handlers come last, and have no Step.
type Outline struct {
	Outcome
	Steps []StepInfo
}

// MessageName implements [Named].
func (*Outline) MessageName() string { return "outline" }

// Effect implements [Op].
func (*Outline) Effect() Effect { return Looks }

// Fields implements [Message].
func (m *Outline) Fields(f *Fields) {
	f.Reply()
	Structs(f, "steps", &m.Steps)
}

// Survey says how hosts of the play stand.
type Survey struct {
	Hosts []int
	Outcome
	Standings []Standing // one for each of Hosts
}

// MessageName implements [Named].
func (*Survey) MessageName() string { return "survey" }

// Effect implements [Op].
func (*Survey) Effect() Effect { return Looks }

// Fields implements [Message].
func (m *Survey) Fields(f *Fields) {
	f.Ints("hosts", &m.Hosts)
	f.Reply()
	Structs(f, "standings", &m.Standings)
}

// A Standing is one host's part of a [Survey].
type Standing struct {
	Name string
	Mark string    // its last [Mark] in this play
	Next *StepInfo // what it is parked before, if it is
}

// Fields implements [Message].
func (m *Standing) Fields(f *Fields) {
	f.String("name", &m.Name)
	f.String("mark", &m.Mark)
	Pointer(f, "next", &m.Next)
}

// RunHandler runs one of the play's handlers on any of its hosts, at once, within
// forks and throttle. A handler that fails does not fail its host. A resumed run never
// replays it. If the play has no such handler, the error's code is not_found.
type RunHandler struct {
	Name    string // as for notify: a handler's, or a topic that several listen to
	Hosts   []int  // with none, it only checks the name
	Results bool   // give each host's result, which takes the grant "handlers"
	Outcome
	Handled []Handled // one for each of Hosts
}

// MessageName implements [Named].
func (*RunHandler) MessageName() string { return "run_handler" }

// Effect implements [Op]. The handler's own operations pass the gate as any task's do.
func (*RunHandler) Effect() Effect { return Looks }

// Fields implements [Message].
func (m *RunHandler) Fields(f *Fields) {
	f.String("name", &m.Name)
	f.Ints("hosts", &m.Hosts)
	f.Bool("results", &m.Results)
	f.Reply()
	Structs(f, "handled", &m.Handled)
}

// Handled is how a [RunHandler] went on one host.
type Handled struct {
	Outcome HostOutcome // ended if the run stopped before it was through
	Unknown bool        // the host was lost after an action had been sent
	Result  Dict        // of its last task that was not skipped; empty if that read a secret or has no_log
}

// Fields implements [Message].
func (m *Handled) Fields(f *Fields) {
	f.String("outcome", (*string)(&m.Outcome))
	f.Bool("unknown", &m.Unknown)
	f.Dict("result", &m.Result)
}

// Drop takes parked or done hosts of the batch out of the run as failed, with no rescue
// or always. One that was parked is reported as done. It gets no reply.
type Drop struct {
	Hosts  []int
	Reason string
}

// MessageName implements [Named].
func (*Drop) MessageName() string { return "drop" }

// Fields implements [Message].
func (m *Drop) Fields(f *Fields) {
	f.Ints("hosts", &m.Hosts)
	f.String("reason", &m.Reason)
}

// Decide tells the operator and the journal of a decision. It gets no reply.
type Decide struct {
	Kind  string // one word in lower case, such as wave
	Text  string
	Hosts []int // those that it is about, if any
}

// MessageName implements [Named].
func (*Decide) MessageName() string { return "decide" }

// Fields implements [Message].
func (m *Decide) Fields(f *Fields) {
	f.String("kind", &m.Kind)
	f.String("text", &m.Text)
	f.Ints("hosts", &m.Hosts)
}

// Mark says what has become of hosts of the play. A mark lasts as what is given to
// [Remember] does, and the play ends with an account of its hosts by their marks. It gets no reply.
type Mark struct {
	Hosts []int
	As    string // a few words, such as "rolled back"; empty for untouched
}

// MessageName implements [Named].
func (*Mark) MessageName() string { return "mark" }

// Fields implements [Message].
func (m *Mark) Fields(f *Fields) {
	f.Ints("hosts", &m.Hosts)
	f.String("as", &m.As)
}

// Remember keeps values for the play's later batches, and for a resumed run. They are in
// the journal before any later message has an effect. It gets no reply.
type Remember struct {
	Values Dict // by keys that are text; null forgets a key
}

// MessageName implements [Named].
func (*Remember) MessageName() string { return "remember" }

// Fields implements [Message].
func (m *Remember) Fields(f *Fields) {
	f.Dict("values", &m.Values)
}

// Recall reads what was given to [Remember].
type Recall struct {
	Keys []string
	Outcome
	Values Dict // of those of Keys that have one
}

// MessageName implements [Named].
func (*Recall) MessageName() string { return "recall" }

// Effect implements [Op].
func (*Recall) Effect() Effect { return Looks }

// Fields implements [Message].
func (m *Recall) Fields(f *Fields) {
	f.Strings("keys", &m.Keys)
	f.Reply()
	f.Dict("values", &m.Values)
}
