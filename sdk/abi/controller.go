package abi

import "time"

// The operations in this file act on the controller, and cost no round trip.

// Inspect describes content. For a controller file it follows links, and gives
// the absolute Path, Kind, Mode, Size, Modified and Checksum; for other content,
// Size and Checksum. An argument that names no file fails with [ErrNotFound],
// saying where the host looked; a missing destination has Kind [Absent].
type Inspect struct {
	Content  Content
	Checksum string // as in [Stat]
	Outcome
	Entry Entry
}

// MessageName implements [Named].
func (*Inspect) MessageName() string { return "inspect" }

// Effect implements [Op].
func (*Inspect) Effect() Effect { return Looks }

// Fields implements [Message].
func (m *Inspect) Fields(f *Fields) {
	Struct(f, "content", &m.Content)
	f.String("checksum", &m.Checksum)
	f.Reply()
	Struct(f, "entry", &m.Entry)
}

// Walk describes all that a controller folder holds, each folder before its
// contents. An entry's Path is relative, and serves as [Content.Below].
type Walk struct {
	Folder   Handle
	Follow   bool // describe what links point to, and enter linked folders
	Raw      bool // measure vaulted files without decrypting them
	Checksum string
	Outcome
	Entries []Entry
}

// MessageName implements [Named].
func (*Walk) MessageName() string { return "walk" }

// Effect implements [Op].
func (*Walk) Effect() Effect { return Looks }

// Fields implements [Message].
func (m *Walk) Fields(f *Fields) {
	f.Handle("folder", &m.Folder)
	f.Bool("follow", &m.Follow)
	f.Bool("raw", &m.Raw)
	f.String("checksum", &m.Checksum)
	f.Reply()
	Structs(f, "entries", &m.Entries)
}

// Load brings content into the guest.
type Load struct {
	Content Content
	Outcome
	Data string
}

// MessageName implements [Named].
func (*Load) MessageName() string { return "load" }

// Effect implements [Op].
func (*Load) Effect() Effect { return Looks }

// Fields implements [Message].
func (m *Load) Fields(f *Fields) {
	Struct(f, "content", &m.Content)
	f.Reply()
	f.Data("data", &m.Data)
}

// Render evaluates a template with the task's variables.
type Render struct {
	Template Handle // an argument of [TypeTemplate]
	Options  Dict   // the template action's, such as trim_blocks and dest
	Encoding string // of the output; UTF-8 if empty
	Outcome
	Handle Handle
	Size   int
	SHA1   string
}

// MessageName implements [Named].
func (*Render) MessageName() string { return "render" }

// Effect implements [Op].
func (*Render) Effect() Effect { return Looks }

// Fields implements [Message].
func (m *Render) Fields(f *Fields) {
	f.Handle("template", &m.Template)
	f.Dict("options", &m.Options)
	f.String("encoding", &m.Encoding)
	f.Reply()
	f.Handle("handle", &m.Handle)
	f.Int("size", &m.Size)
	f.String("sha1", &m.SHA1)
}

// Locate gives a handle for a path inside a granted controller folder.
type Locate struct {
	Path string
	Outcome
	Handle Handle
}

// MessageName implements [Named].
func (*Locate) MessageName() string { return "locate" }

// Effect implements [Op].
func (*Locate) Effect() Effect { return Looks }

// Fields implements [Message].
func (m *Locate) Fields(f *Fields) {
	f.String("path", &m.Path)
	f.Reply()
	f.Handle("handle", &m.Handle)
}

// Run runs a granted program on the controller.
type Run struct {
	Argv    []string
	Env     []string // NAME=value, added to the controller's environment
	AsTask  bool     // the task's environment is added first
	Stdin   *Content
	Timeout time.Duration
	// ReadOnly and Scratch are as in [Exec].
	ReadOnly, Scratch bool
	Outcome
	Status         int
	Stdout, Stderr string
}

// MessageName implements [Named].
func (*Run) MessageName() string { return "run" }

// Effect implements [Op].
func (*Run) Effect() Effect { return Opaque }

func (m *Run) readOnly() bool { return m.ReadOnly }

// Fields implements [Message].
func (m *Run) Fields(f *Fields) {
	f.Strings("argv", &m.Argv)
	f.Strings("env", &m.Env)
	f.Bool("as_task", &m.AsTask)
	Pointer(f, "stdin", &m.Stdin)
	f.Duration("timeout", &m.Timeout)
	f.Bool("read_only", &m.ReadOnly)
	f.Bool("scratch", &m.Scratch)
	f.Reply()
	f.Int("status", &m.Status)
	f.Data("stdout", &m.Stdout)
	f.Data("stderr", &m.Stderr)
}

// Sleep waits.
type Sleep struct {
	For time.Duration
	Outcome
}

// MessageName implements [Named].
func (*Sleep) MessageName() string { return "sleep" }

// Effect implements [Op].
func (*Sleep) Effect() Effect { return Looks }

// Fields implements [Message].
func (m *Sleep) Fields(f *Fields) {
	f.Duration("for", &m.For)
}

// Now reads the controller's clock.
type Now struct {
	Zone string // such as Europe/Berlin; if empty, the controller's
	Outcome
	Time         time.Time
	Offset       int    // the zone's, in seconds east of UTC
	Abbreviation string // the zone's, such as CEST; a host that knows no zones leaves it empty
}

// MessageName implements [Named].
func (*Now) MessageName() string { return "now" }

// Effect implements [Op].
func (*Now) Effect() Effect { return Looks }

// Fields implements [Message].
func (m *Now) Fields(f *Fields) {
	f.String("zone", &m.Zone)
	f.Reply()
	f.Time("time", &m.Time)
	f.Int("offset", &m.Offset)
	f.String("abbreviation", &m.Abbreviation)
}

// Variables reads variables and facts of the task's host. Those that are not
// defined are left out of the reply.
type Variables struct {
	Names []string
	Facts []string // without the ansible_ prefix
	Outcome
	Values, FactValues Dict
}

// MessageName implements [Named].
func (*Variables) MessageName() string { return "variables" }

// Effect implements [Op].
func (*Variables) Effect() Effect { return Looks }

// Fields implements [Message].
func (m *Variables) Fields(f *Fields) {
	f.Strings("names", &m.Names)
	f.Strings("facts", &m.Facts)
	f.Reply()
	f.Dict("values", &m.Values)
	f.Dict("fact_values", &m.FactValues)
}

// Secret gives a handle for a granted secret. A guest cannot read it, but can
// have the host attach it to a [Header].
type Secret struct {
	Name string
	Outcome
	Handle Handle
}

// MessageName implements [Named].
func (*Secret) MessageName() string { return "secret" }

// Effect implements [Op].
func (*Secret) Effect() Effect { return Looks }

// Fields implements [Message].
func (m *Secret) Fields(f *Fields) {
	f.String("name", &m.Name)
	f.Reply()
	f.Handle("handle", &m.Handle)
}

// HTTPTimeout is the Timeout of an [HTTP] that sets none.
const HTTPTimeout = 30 * time.Second

// HTTP makes a request from the controller to a granted host. Any status is a
// result, not an error.
type HTTP struct {
	Method  string // GET if empty
	URL     string
	Headers []Header
	Body    *Content
	Timeout time.Duration // 30 seconds if zero
	Outcome
	Status          int
	ResponseHeaders []Header
	Data            string
}

// MessageName implements [Named].
func (*HTTP) MessageName() string { return "http" }

// Effect implements [Op]. Only GET and HEAD are looks.
func (m *HTTP) Effect() Effect {
	if m.Method == "" || m.Method == "GET" || m.Method == "HEAD" {
		return Looks
	}
	return Opaque
}

// Fields implements [Message].
func (m *HTTP) Fields(f *Fields) {
	f.String("method", &m.Method)
	f.String("url", &m.URL)
	Structs(f, "headers", &m.Headers)
	Pointer(f, "body", &m.Body)
	f.Duration("timeout", &m.Timeout)
	f.Reply()
	f.Int("status", &m.Status)
	Structs(f, "response_headers", &m.ResponseHeaders)
	f.Data("data", &m.Data)
}

// A Header is one field of an HTTP header.
type Header struct {
	Name, Value string
	Secret      Handle // if set, the host adds its text to the end of Value
}

// Fields implements [Message].
func (m *Header) Fields(f *Fields) {
	f.String("name", &m.Name)
	f.String("value", &m.Value)
	f.Handle("secret", &m.Secret)
}
