package abi

import "time"

// The operations in this file act on the task's target. Those of one batch
// travel in one round trip and run in order. After a change that fails, the rest
// of the batch fails with [ErrSkipped].

// Content is bytes to send somewhere: Data, or else what Handle stands for.
type Content struct {
	Data   string `abi:",bytes"`
	Handle Handle
	Below  string // a path inside Handle, if that is a folder
	Raw    bool   // leave a vaulted file encrypted
}

// Exec runs a program. A status other than zero is a result, not an error. A
// program or Dir that is missing is [ErrNotFound], and the batch goes on.
//
//abi:operation effect=opaque grant=exec
type Exec struct {
	Argv    []string // the program and its arguments; or else
	Script  string   // text for Shell, which is /bin/sh if empty
	Shell   string
	Profile bool // a Shell that is PowerShell loads its profiles
	Dir     string
	Env     []string // NAME=value, added to the task's environment
	Stdin   *Content
	Timeout time.Duration // then the process tree is killed; 0 for none
	// Keep leaves both outputs on the host, behind Out and ErrOut, and shows them
	// to an operator who is watching. Put those handles in the result.
	Keep bool
	Trim bool // drop the line ends at the end of both outputs
	// Login hands Script to the login shell, whatever that is. Only Keep, Trim and
	// Terminal go with it.
	Login bool
	// Terminal asks for the output that a terminal gives, where the task has one: both
	// outputs as the first, with CR LF for each line end.
	Terminal bool
	// Utility says that it only needs the system's basic programs, such as chmod, which
	// a task's environment must not hide. They are sought on the user's own PATH.
	Utility bool
	// ReadOnly says that it writes nothing at all, so that it may run in check mode,
	// early or twice. The host believes only the built-in modules.
	ReadOnly bool
	// Scratch says that it may write, but only what is no part of the target's state: a
	// private temporary folder, a program's cache, the lock of a simulation. It is also for
	// a user's program that is meant to run in check mode, such as one in facts.d. So it may
	// run in check mode, but never early. The host believes only the built-in modules.
	Scratch bool
	// Intent says in one line all that the program does, such as "useradd -m web". A plan
	// records that in place of running it, and replies with status 0 and no output. It must
	// hold no secret. The host believes only the built-in modules.
	Intent string
	// Incidental says of a look that it only adds details to a [Stat], or asks what no task
	// changes. So a plan need not doubt its answer. The host believes only the built-in modules.
	Incidental bool
	Outcome
	Status         int    // negative for a signal
	Stdout, Stderr string `abi:",bytes"` // without Keep
	Out, ErrOut    Handle // with Keep
	Began, Ended   time.Time
}

func (m *Exec) readOnly() bool { return m.ReadOnly }

// Stat describes a path. A missing one has the kind [Absent], and is no error.
//
//abi:operation effect=looks grant=read
type Stat struct {
	Path     string
	Follow   bool   // describe what a link points to, but for [Entry.LinkTarget] and [Entry.Resolved]
	Checksum string // md5, sha1, sha224, sha256, sha384 or sha512, for a regular file
	Outcome
	Entry Entry
}

// Read reads a file, following links. A missing one is [ErrNotFound].
//
//abi:operation effect=looks grant=read
type Read struct {
	Path   string
	Limit  int  // bytes, past which it fails with [ErrTooLarge]; 0 for the host's limit
	Keep   bool // leave the bytes on the host, behind Handle
	Base64 bool // give them in base64
	Outcome
	Data   string `abi:",bytes"`
	Handle Handle
	SHA1   string // of what was read, for [Unchanged]
}

// List describes what a directory holds. Each entry's Path is relative to it.
//
//abi:operation effect=looks grant=read
type List struct {
	Path     string
	Depth    int // 1 for its children alone, 0 for no limit
	Follow   bool
	Checksum string // as in [Stat]
	// Paged lifts the limit on entries. They come in pages, each sorted, and a directory
	// never comes after what it holds. For the next page, send a [List] with only After.
	Paged bool
	After Handle // the last page's Rest
	Outcome
	Entries []Entry
	Rest    Handle // 0 with the last page
}

// Glob finds the paths that match a shell pattern.
//
//abi:operation effect=looks grant=read
type Glob struct {
	Pattern string
	Outcome
	Paths []string
}

// Expand replaces a leading ~ or ~user, and each $NAME or ${NAME} that is set,
// as they are on the target. It seldom needs a round trip.
//
//abi:operation effect=looks grant=read
type Expand struct {
	Text string
	Outcome
	Expanded string
}

// Write replaces or creates a file atomically. A replaced file keeps its owner,
// mode, ACLs and label except where Attrs says otherwise. After any failure the
// old file is as it was. A link at Path is replaced, not followed.
//
//abi:operation effect=changes grant=write
type Write struct {
	Path     string
	Content  Content // or else
	From     string  // a file on the target to copy; it needs the grant read
	Attrs    Attrs
	If       *Unchanged
	Validate []string // a command, run in the task's environment, that must accept the new file; %s is its path, and it needs the grant exec
	Expand   bool     // in Validate, on POSIX, ~ and $NAME are replaced as by [Expand], and %% is %
	Backup   bool
	Unsafe   bool // overwrite in place a file that can't be replaced, such as a bind mount
	Anew     bool // keep nothing of a replaced file, and take the ACL and extended attributes of From
	Scratch  bool // as in [Exec]: Path is in a private temporary folder
	Outcome
	BackupPath     string
	Stdout, Stderr string `abi:",bytes"` // of Validate
}

// Unchanged is the state in which a [Write] expects to find its path. If it is
// in another, the write fails with [ErrConflict].
type Unchanged struct {
	SHA1 string // "" expects the path to be absent
}

// Mkdir creates a directory and its missing parents, giving Attrs to each that
// it creates. One that exists is left alone.
//
//abi:operation effect=changes grant=write
type Mkdir struct {
	Path    string
	Attrs   Attrs
	Scratch bool // as in [Write]
	Outcome
}

// Remove deletes a path, and all below it. A missing one is no error.
//
//abi:operation effect=changes grant=write
type Remove struct {
	Path string
	Outcome
}

// Link atomically makes Path a link to Target, replacing a file or link.
//
//abi:operation effect=changes grant=write
type Link struct {
	Path, Target string
	Hard         bool
	Outcome
}

// Change sets the attributes of a path that exists.
//
//abi:operation effect=changes grant=write
type Change struct {
	Path   string
	More   []string // further paths, on POSIX; 64 KiB of them always fit
	Follow bool
	Attrs  Attrs
	Outcome
}

// Fetch copies a file from the target to the controller, atomically, making the
// folders that it needs.
//
//abi:operation effect=changes grant=read
type Fetch struct {
	Path  string
	To    Handle // an argument of [TypeDestination]
	Below string // a path inside To; "" writes To itself
	// Withhold has the permissions of group and others that a new file is not to get.
	Withhold int
	Outcome
	Written   string // the controller's path
	SHA1, MD5 string
	Changed   bool // false if the same bytes were there already
}

// Dial opens a TCP connection from the target, and closes it again.
//
//abi:operation effect=looks grant=exec
type Dial struct {
	Address string // host:port
	Receive int    // bytes to wait for, until the peer closes or Timeout passes
	Timeout time.Duration
	Outcome
	Data string `abi:",bytes"`
}

// Reset drops the connection, so that the next operation logs in afresh.
//
//abi:operation effect=looks grant=exec
type Reset struct{ Outcome }

// Attrs are attributes to set. A zero field is left as it is.
type Attrs struct {
	Mode               *int   // Unix permission bits, 07777 at most; here 0 differs from absent
	Owner, Group       string // a name or a number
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

// An Entry describes one path.
type Entry struct {
	Path                        string
	Kind                        FileKind
	Mode                        int // Unix permission bits
	UID, GID                    int
	Owner, Group                string
	Size                        int
	Device, Inode, Links        uint64
	Blocks, BlockSize           int // blocks of 512 bytes, and the best size for I/O
	Accessed, Modified, Changed time.Time
	Access                      int    // what this user may do, as the bits 4, 2 and 1
	LinkTarget                  string // a link's text
	Resolved                    string // a link's final path
	Checksum                    string
	Context                     string // the SELinux label, where SELinux is on
}
