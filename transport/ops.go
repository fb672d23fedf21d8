package transport

import (
	"io"
	"net"
	"time"

	"github.com/drover-run/drover/sdk/abi"
)

// An Op is a pointer to one of this package's operations. The caller sets the
// fields above its Outcome, and [Session.Do] sets the rest. It fails with one of
// the errors of package abi or fs, or else with the target's own words.
type Op interface {
	Result() *abi.Outcome
	Effect() abi.Effect
}

// These operations are plain data, so a session takes them as a guest sends them.
// The others in this file have streams where the ABI's have handles.
type (
	// Stat describes a path.
	Stat = abi.Stat
	// Glob finds the paths that match a shell pattern.
	Glob = abi.Glob
	// Mkdir creates a directory and its missing parents.
	Mkdir = abi.Mkdir
	// Remove deletes a path, and all below it.
	Remove = abi.Remove
	// Link makes a link.
	Link = abi.Link
	// Change sets the attributes of paths.
	Change = abi.Change
)

// Halts reports whether op's failure ends its batch. That of a change does, and so
// does a PowerShell script's, which has no status to report it by.
func Halts(op Op) bool {
	_, script := op.(*PowerShell)
	return script || op.Effect() == abi.Changes
}

// Exec runs a program. A status other than zero is a result, not an error. A
// program or Dir that is missing or forbidden is an error, but the batch goes on.
type Exec struct {
	Argv           []string // the program and its arguments; or else
	Script         string   // text for Shell, which is /bin/sh if empty
	Shell          string
	Profile        bool // a Shell that is PowerShell loads its profiles
	Dir            string
	Env            []string // NAME=value, added to the user's
	Stdin          Content  // nil for none
	Stdout, Stderr io.Writer
	Timeout        time.Duration // then the process tree is killed, with [abi.ErrTimeout]; 0 for none
	// AsTerminal sends both outputs to Stdout, with CR LF for each line end, as a terminal
	// would. The program has no real one. It does not go with Job, or with Windows.
	AsTerminal bool
	// Job, if set, detaches the program: Exec returns once it has started, and it
	// outlives the connection. The target enforces Timeout. See [Poll].
	Job *Job
	abi.Outcome
	Status int // negative for a signal
}

// Effect implements [Op].
func (*Exec) Effect() abi.Effect { return abi.Opaque }

// A Job names a detached program, and the private folder that holds its results.
type Job struct {
	ID   string // letters, digits and ._-; new for each job
	Dir  string // the folder of jobs; "" is ~/.ansible_async
	Note string // kept with the job, and given back by [Poll]
}

// Poll reports on a job, to the user who started it. An unknown job is
// [fs.ErrNotExist].
type Poll struct {
	ID, Dir        string
	Stdout, Stderr io.Writer // receive the output once the job is not [Running]
	Clean          bool      // then also delete its folder
	abi.Outcome
	State          JobState
	Status         int
	Started, Ended time.Time
	Note           string
	Path           string // the job's folder
}

// Effect implements [Op].
func (op *Poll) Effect() abi.Effect {
	if op.Clean {
		return abi.Changes
	}
	return abi.Looks
}

// A JobState says how far a job has come.
type JobState string

// The states of a job.
const (
	Running  JobState = "running"
	Finished JobState = "finished"
	TimedOut JobState = "timed out"
	Lost     JobState = "lost" // gone without a result, as after a reboot
)

// Raw hands text to the login shell, whatever that is, on a channel of its own.
// As another user it is an [Exec] of that script.
type Raw struct {
	Command        string
	Terminal       bool // give it one; as another user, this is [Exec.AsTerminal]
	Stdout, Stderr io.Writer
	abi.Outcome
	Status int
}

// Effect implements [Op].
func (*Raw) Effect() abi.Effect { return abi.Opaque }

// PowerShell runs a script in the PowerShell that a Windows session keeps, in a
// scope of its own. Any error in it stops it, and ends the batch. Other sessions
// give [errors.ErrUnsupported].
type PowerShell struct {
	Script string
	Params string   // a JSON object of its named parameters, or ""
	Env    []string // as in [Exec]
	abi.Outcome
	Output string // a JSON array of what it wrote
}

// Effect implements [Op].
func (*PowerShell) Effect() abi.Effect { return abi.Opaque }

// Dial opens a TCP connection from the target. The caller closes Conn. A session
// that can't gives [errors.ErrUnsupported].
type Dial struct {
	Address string // host:port, as the target resolves it
	Timeout time.Duration
	abi.Outcome
	Conn net.Conn
}

// Effect implements [Op].
func (*Dial) Effect() abi.Effect { return abi.Looks }

// Read streams a file's bytes into To, following links.
type Read struct {
	Path  string
	To    io.Writer
	Limit int64 // 0 for none
	abi.Outcome
}

// Effect implements [Op].
func (*Read) Effect() abi.Effect { return abi.Looks }

// List describes what a directory holds. Each entry's Path is relative to it.
type List struct {
	Path     string
	Depth    int // 1 for its children alone, 0 for no limit
	Follow   bool
	Checksum string
	// Each, if set, may be given the entries as they arrive, in place of Entries. A
	// directory never comes after what it holds.
	Each func([]abi.Entry) error
	abi.Outcome
	Entries []abi.Entry
}

// Effect implements [Op].
func (*List) Effect() abi.Effect { return abi.Looks }

// Expand replaces a leading ~ or ~user, and each $NAME or ${NAME} that is set,
// as they are on the target. It seldom needs a round trip.
type Expand struct {
	Text string
	Env  []string // as in [Exec]
	abi.Outcome
	Expanded string
}

// Effect implements [Op].
func (*Expand) Effect() abi.Effect { return abi.Looks }

// Write replaces or creates a file atomically. A replaced file keeps its owner,
// mode, ACLs and label except where Attrs says otherwise, and a new one gets its
// path's default SELinux label. After any failure the old file is as it was.
type Write struct {
	Path     string
	Content  Content // or else
	From     string  // a file on the target to copy
	Attrs    abi.Attrs
	If       *abi.Unchanged // checked under a lock that other writers respect
	Validate []string       // a command that must accept the new file; %s is its path, which has Path's extension
	Expand   bool           // in Validate, ~ and $NAME are replaced as by [Expand], and %% is %
	Env      []string       // for Validate, as in [Exec]
	Backup   bool
	Unsafe   bool // overwrite in place a file that can't be replaced, such as a bind mount
	Anew     bool // keep nothing of a replaced file, and take From's ACL and extended attributes
	abi.Outcome
	BackupPath     string
	Stdout, Stderr string // of Validate
}

// Effect implements [Op].
func (*Write) Effect() abi.Effect { return abi.Changes }
