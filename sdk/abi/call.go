package abi

// A call begins with one of the host's messages in this file, and ends with the
// guest's [Finish] or the host's [Cancel].

// Describe asks for the module's [Manifest].
type Describe struct {
	// Script is only for drover's own interpreter, each instance of which is first sent the
	// script that it is to run. File names the script in errors.
	Script, File string
}

// MessageName implements [Named].
func (*Describe) MessageName() string { return "describe" }

// Fields implements [Message].
func (m *Describe) Fields(f *Fields) {
	f.Data("script", &m.Script)
	f.String("file", &m.File)
}

// RunAction begins a call of an action, for one task on one host.
type RunAction struct {
	Plugin      string
	Args        Dict
	Host        string
	Check, Diff bool
	Become      bool // operations run as another user than the one logged in
	Windows     bool // the target is of the platform [Windows]
	Verbosity   int
}

// MessageName implements [Named].
func (*RunAction) MessageName() string { return "action" }

// Fields implements [Message].
func (m *RunAction) Fields(f *Fields) {
	f.String("plugin", &m.Plugin)
	f.Dict("args", &m.Args)
	f.String("host", &m.Host)
	f.Bool("check", &m.Check)
	f.Bool("diff", &m.Diff)
	f.Bool("become", &m.Become)
	f.Bool("windows", &m.Windows)
	f.Int("verbosity", &m.Verbosity)
}

// RunStrategy begins a call of a strategy, for one batch of hosts. From here on
// a host is its index in Hosts. The play's other hosts have the indexes after those,
// in the play's order: first the Earlier, then the Later.
type RunStrategy struct {
	Plugin string
	Args   Dict
	Hosts  []string
	Forks  int
	Check  bool // the play is a check

	Batch   int  // this one's number, from 1
	Batches int  // how many the play has
	Earlier int  // how many hosts the batches before this one have
	Later   int  // how many hosts the batches after this one have
	Resumed bool // the run goes on from an earlier one
}

// MessageName implements [Named].
func (*RunStrategy) MessageName() string { return "strategy" }

// Fields implements [Message].
func (m *RunStrategy) Fields(f *Fields) {
	f.String("plugin", &m.Plugin)
	f.Dict("args", &m.Args)
	f.Strings("hosts", &m.Hosts)
	f.Int("forks", &m.Forks)
	f.Bool("check", &m.Check)
	f.Int("batch", &m.Batch)
	f.Int("batches", &m.Batches)
	f.Int("earlier", &m.Earlier)
	f.Int("later", &m.Later)
	f.Bool("resumed", &m.Resumed)
}

// RunConnection begins a call of a connection, for one session.
type RunConnection struct {
	Plugin string
	Args   Dict
}

// MessageName implements [Named].
func (*RunConnection) MessageName() string { return "connection" }

// Fields implements [Message].
func (m *RunConnection) Fields(f *Fields) {
	f.String("plugin", &m.Plugin)
	f.Dict("args", &m.Args)
}

// RunFilter applies a filter to each of Inputs. The guest finishes the call
// before it returns.
type RunFilter struct {
	Plugin string
	Args   Dict
	Inputs []any
}

// MessageName implements [Named].
func (*RunFilter) MessageName() string { return "filter" }

// Fields implements [Message].
func (m *RunFilter) Fields(f *Fields) {
	f.String("plugin", &m.Plugin)
	f.Dict("args", &m.Args)
	f.Values("inputs", &m.Inputs)
}

// Cancel tells the guest to forget a call. No reply will come for it.
type Cancel struct{}

// MessageName implements [Named].
func (*Cancel) MessageName() string { return "cancel" }

// Fields implements [Message].
func (*Cancel) Fields(*Fields) {}

// Finish ends a call. It sets the field for the call's kind, or Err, or for a
// failed action both.
type Finish struct {
	Manifest *Manifest
	Result   Dict             // an action's; a handle in it becomes its content
	Outputs  []any            // a filter's, one for each input; or a lookup's
	Secret   bool             // the lookup's Outputs are secret
	Hosts    []InventoryHost  // an inventory's
	Groups   []InventoryGroup // an inventory's
	Session  Handle           // a connection's
	Err      error
}

// MessageName implements [Named].
func (*Finish) MessageName() string { return "finish" }

// Fields implements [Message].
func (m *Finish) Fields(f *Fields) {
	Pointer(f, "manifest", &m.Manifest)
	f.Dict("result", &m.Result)
	f.Values("outputs", &m.Outputs)
	f.Bool("secret", &m.Secret)
	Structs(f, "hosts", &m.Hosts)
	Structs(f, "groups", &m.Groups)
	f.Handle("session", &m.Session)
	f.Error("error", &m.Err)
}

// A Level is how much a [Log] line matters.
type Level string

// The levels of a log line.
const (
	Detail  Level = "detail" // shown only with -v
	Notice  Level = "notice"
	Warning Level = "warning"
)

// Log shows a line to the operator, under the plugin's name. It gets no reply.
type Log struct {
	Level Level
	Text  string
}

// MessageName implements [Named].
func (*Log) MessageName() string { return "log" }

// Fields implements [Message].
func (m *Log) Fields(f *Fields) {
	f.String("level", (*string)(&m.Level))
	f.String("text", &m.Text)
}
