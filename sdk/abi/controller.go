package abi

import "time"

// The operations in this file act on the controller, and cost no round trip.

// Inspect describes content. For a controller file it follows links, and gives
// the absolute path, kind, mode, size, time of modification and checksum; for other
// content, size and checksum. An argument that names no file fails with [ErrNotFound],
// saying where the host looked; a missing destination has the kind [Absent].
// It runs at once, but for its checksum.
//
//abi:operation effect=looks
type Inspect struct {
	Content  Content
	Checksum string // as in [Stat]
	Outcome
	Entry Entry
}

// Walk describes all that a controller folder holds, each folder before its
// contents. An entry's path is relative, and serves as [Content.Below].
//
//abi:operation effect=looks immediate
type Walk struct {
	Folder   Handle
	Follow   bool   // describe what links point to, and enter linked folders
	Raw      bool   // measure vaulted files without decrypting them
	Checksum string // as in [Stat]
	Outcome
	Entries []Entry
}

// Load brings content into the guest.
//
//abi:operation effect=looks immediate
type Load struct {
	Content Content
	Outcome
	Data string `abi:",bytes"`
}

// Render is an action's. It evaluates a template with the task's variables.
//
//abi:operation effect=looks immediate
type Render struct {
	Template Handle // an argument of [TypeTemplate]
	Options  Dict   // the template action's, such as trim_blocks and dest, but not its delimiters
	Encoding string // of the output; UTF-8 if empty
	Outcome
	Handle Handle
	Size   int
	SHA1   string
}

// Locate gives a handle for a path inside a granted controller folder.
//
//abi:operation effect=looks grant=folders immediate
type Locate struct {
	Path string
	Outcome
	Handle Handle // as of an argument of [TypeFile]
}

// Run runs a granted program on the controller.
//
//abi:operation effect=opaque grant=programs
type Run struct {
	Argv    []string
	Env     []string // NAME=value, added to the controller's environment; it needs the program env too
	AsTask  bool     // the task's environment is added first
	Stdin   *Content
	Timeout time.Duration
	// ReadOnly and Scratch are as in [Exec].
	ReadOnly, Scratch bool
	Outcome
	Status         int
	Stdout, Stderr string `abi:",bytes"`
}

func (m *Run) readOnly() bool { return m.ReadOnly }

// Sleep waits.
//
//abi:operation effect=looks
type Sleep struct {
	For time.Duration
	Outcome
}

// Now reads the controller's clock.
//
//abi:operation effect=looks immediate
type Now struct {
	Zone string // such as Europe/Berlin; if empty, the controller's
	Outcome
	Time         time.Time
	Offset       int    // the zone's, in seconds east of UTC
	Abbreviation string // the zone's, such as CEST; a host that knows no zones leaves it empty
}

// Variables is an action's. It reads variables and facts of the task's host. Those that
// are not defined are left out of the reply.
//
//abi:operation effect=looks grant=variables,facts immediate
type Variables struct {
	Names []string
	Facts []string // without the ansible_ prefix
	Outcome
	Values, FactValues Dict
}

// Secret gives a handle for a granted secret. A guest cannot read it, but can
// have the host attach it to a [Header].
//
//abi:operation effect=looks grant=secrets immediate
type Secret struct {
	Name string // one of the controller's environment variables
	Outcome
	Handle Handle
}

// HTTPTimeout is the Timeout of an [HTTP] that sets none.
const HTTPTimeout = 30 * time.Second

// HTTP makes a request from the controller to a granted host. Any status is a
// result, not an error.
// With the method GET or HEAD it is a look, and otherwise opaque.
//
//abi:operation grant=http
type HTTP struct {
	Method  string // GET if empty
	URL     string
	Headers []Header
	Body    *Content
	Timeout time.Duration // 30 seconds if zero
	Outcome
	Status          int
	ResponseHeaders []Header
	Data            string `abi:",bytes"`
}

// Effect implements [Op]. Only GET and HEAD are looks.
func (m *HTTP) Effect() Effect {
	if m.Method == "" || m.Method == "GET" || m.Method == "HEAD" {
		return Looks
	}
	return Opaque
}

// A Header is one field of an HTTP header.
// A secret travels only over HTTPS or to loopback, and is dropped at a redirect to another
// origin. If the reply repeats it, the guest gets asterisks there.
type Header struct {
	Name, Value string
	Secret      Handle // if set, the host adds its text to the end of Value
}
