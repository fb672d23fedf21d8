package transport

import (
	"errors"
	"io"
	"io/fs"
	"net"
	"time"
)

// An operation fails with one of these, or with one of package fs, or else with
// the target's own words.
var (
	ErrSkipped  = errors.New("skipped after an earlier operation failed")
	ErrConflict = errors.New("the file changed after it was read")
	ErrTooLarge = errors.New("larger than the limit")
	ErrTimeout  = errors.New("timed out")
)

// An Op is a pointer to one of this package's operations. The caller sets the
// fields above its Outcome, and [Session.Do] sets the rest.
type Op interface{ outcome() *Outcome }

// Outcome is the part of its result that every operation has.
type Outcome struct{ Err error }

func (o *Outcome) outcome() *Outcome { return o }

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
	Timeout        time.Duration // then the process tree is killed, with [ErrTimeout]; 0 for none
	// AsTerminal sends both outputs to Stdout, with CR LF for each line end, as a terminal
	// would. The program has no real one. It does not go with Job, or with Windows.
	AsTerminal bool
	// Job, if set, detaches the program: Exec returns once it has started, and it
	// outlives the connection. The target enforces Timeout. See [Poll].
	Job *Job
	Outcome
	Status int // negative for a signal
}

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
	Outcome
	State          JobState
	Status         int
	Started, Ended time.Time
	Note           string
	Path           string // the job's folder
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
	Outcome
	Status int
}

// PowerShell runs a script in the PowerShell that a Windows session keeps, in a
// scope of its own. Any error in it stops it, and ends the batch. Other sessions
// give [errors.ErrUnsupported].
type PowerShell struct {
	Script string
	Params string   // a JSON object of its named parameters, or ""
	Env    []string // as in [Exec]
	Outcome
	Output string // a JSON array of what it wrote
}

// Dial opens a TCP connection from the target. The caller closes Conn. A session
// that can't gives [errors.ErrUnsupported].
type Dial struct {
	Address string // host:port, as the target resolves it
	Timeout time.Duration
	Outcome
	Conn net.Conn
}

// Stat describes a path. A missing one has Kind [Absent], and is no error.
type Stat struct {
	Path     string
	Follow   bool   // describe what a link points to, but for LinkTarget and Resolved
	Checksum string // md5, sha1, sha224, sha256, sha384 or sha512, for a regular file
	Outcome
	Entry Entry
}

// Read streams a file's bytes into To, following links.
type Read struct {
	Path  string
	To    io.Writer
	Limit int64 // 0 for none
	Outcome
}

// List describes what a directory holds. Each entry's Path is relative to it.
type List struct {
	Path     string
	Depth    int // 1 for its children alone, 0 for no limit
	Follow   bool
	Checksum string
	// Each, if set, may be given the entries as they arrive, in place of Entries. A
	// directory never comes after what it holds.
	Each func([]Entry) error
	Outcome
	Entries []Entry
}

// Glob finds the paths that match a shell pattern.
type Glob struct {
	Pattern string
	Outcome
	Paths []string
}

// Expand replaces a leading ~ or ~user, and each $NAME or ${NAME} that is set,
// as they are on the target. It seldom needs a round trip.
type Expand struct {
	Text string
	Env  []string // as in [Exec]
	Outcome
	Expanded string
}

// Write replaces or creates a file atomically. A replaced file keeps its owner,
// mode, ACLs and label except where Attrs says otherwise, and a new one gets its
// path's default SELinux label. After any failure the old file is as it was.
type Write struct {
	Path     string
	Content  Content // or else
	From     string  // a file on the target to copy
	Attrs    Attrs
	If       *Unchanged // checked under a lock that other writers respect
	Validate []string   // a command that must accept the new file; %s is its path, which has Path's extension
	Expand   bool       // in Validate, ~ and $NAME are replaced as by [Expand], and %% is %
	Env      []string   // for Validate, as in [Exec]
	Backup   bool
	Unsafe   bool // overwrite in place a file that can't be replaced, such as a bind mount
	Anew     bool // keep nothing of a replaced file, and take From's ACL and extended attributes
	Outcome
	BackupPath     string
	Stdout, Stderr string // of Validate
}

// Unchanged is the state in which a [Write] expects to find its path. If it is
// in another, the Write fails with [ErrConflict].
type Unchanged struct {
	SHA1 string // "" expects the path to be absent
}

// Mkdir creates a directory and its missing parents, giving Attrs to each that
// it creates. One that exists is left alone.
type Mkdir struct {
	Path  string
	Attrs Attrs
	Outcome
}

// Remove deletes a path, and all below it. A missing one is no error.
type Remove struct {
	Path string
	Outcome
}

// Link atomically makes Path a link to Target, replacing a file or link.
type Link struct {
	Path, Target string
	Hard         bool
	Outcome
}

// Change sets the attributes of a path that exists.
type Change struct {
	Path   string
	More   []string // further paths, which must fit one command line
	Follow bool
	Attrs  Attrs
	Outcome
}

// Attrs are attributes to set. A zero field is left as it is.
type Attrs struct {
	Mode               *uint32 // Unix permission bits, 07777 at most
	Owner, Group       string  // a name or a number
	Accessed, Modified time.Time
}

// A FileKind is the type of a file.
type FileKind string

// The kinds of file.
const (
	Absent      FileKind = "absent"
	File        FileKind = "file"
	Directory   FileKind = "directory"
	Symlink     FileKind = "link"
	BlockDevice FileKind = "block"
	CharDevice  FileKind = "char"
	FIFO        FileKind = "fifo"
	Socket      FileKind = "socket"
)

// An Entry describes one path on the target.
type Entry struct {
	Path                        string
	Kind                        FileKind
	Mode                        uint32 // Unix permission bits
	UID, GID                    int
	Owner, Group                string
	Size                        int64
	Device, Inode, Links        uint64
	Blocks, BlockSize           int64 // blocks of 512 bytes, and the best size for I/O
	Accessed, Modified, Changed time.Time
	Access                      fs.FileMode // what this user may do, as the bits 4, 2 and 1
	LinkTarget                  string      // a link's text
	Resolved                    string      // a link's final path
	Checksum                    string
	Label                       string // SELinux's context, where that is on
}
