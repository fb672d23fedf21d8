package abi

import "time"

// The operations in this file act on the task's target. Those of one batch
// travel in one round trip and run in order. After a change that fails, the rest
// of the batch fails with [ErrSkipped].

// Content is bytes to send somewhere: Data, or else what Handle stands for.
type Content struct {
	Data   string
	Handle Handle
	Below  string // a path inside Handle, if that is a folder
	Raw    bool   // leave a vaulted file encrypted
}

// Fields implements [Message].
func (m *Content) Fields(f *Fields) {
	f.Data("data", &m.Data)
	f.Handle("handle", &m.Handle)
	f.String("below", &m.Below)
	f.Bool("raw", &m.Raw)
}

// Exec runs a program. A status other than zero is a result, not an error. A
// program or Dir that is missing is [ErrNotFound], and the batch goes on.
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
	Outcome
	Status         int    // negative for a signal
	Stdout, Stderr string // without Keep
	Out, ErrOut    Handle // with Keep
	Began, Ended   time.Time
}

// MessageName implements [Named].
func (*Exec) MessageName() string { return "exec" }

// Effect implements [Op].
func (*Exec) Effect() Effect { return Opaque }

func (m *Exec) readOnly() bool { return m.ReadOnly }

// Fields implements [Message].
func (m *Exec) Fields(f *Fields) {
	f.Strings("argv", &m.Argv)
	f.String("script", &m.Script)
	f.String("shell", &m.Shell)
	f.String("dir", &m.Dir)
	f.Strings("env", &m.Env)
	Pointer(f, "stdin", &m.Stdin)
	f.Duration("timeout", &m.Timeout)
	f.Bool("keep", &m.Keep)
	f.Bool("trim", &m.Trim)
	f.Bool("login", &m.Login)
	f.Bool("terminal", &m.Terminal)
	f.Bool("utility", &m.Utility)
	f.Bool("profile", &m.Profile)
	f.Bool("read_only", &m.ReadOnly)
	f.Bool("scratch", &m.Scratch)
	f.Reply()
	f.Int("status", &m.Status)
	f.Data("stdout", &m.Stdout)
	f.Data("stderr", &m.Stderr)
	f.Handle("out", &m.Out)
	f.Handle("err_out", &m.ErrOut)
	f.Time("began", &m.Began)
	f.Time("ended", &m.Ended)
}

// Stat describes a path. A missing one has Kind [Absent], and is no error.
type Stat struct {
	Path     string
	Follow   bool   // describe what a link points to, but for LinkTarget and Resolved
	Checksum string // md5, sha1, sha224, sha256, sha384 or sha512, for a regular file
	Outcome
	Entry Entry
}

// MessageName implements [Named].
func (*Stat) MessageName() string { return "stat" }

// Effect implements [Op].
func (*Stat) Effect() Effect { return Looks }

// Fields implements [Message].
func (m *Stat) Fields(f *Fields) {
	f.String("path", &m.Path)
	f.Bool("follow", &m.Follow)
	f.String("checksum", &m.Checksum)
	f.Reply()
	Struct(f, "entry", &m.Entry)
}

// Read reads a file, following links. A missing one is [ErrNotFound].
type Read struct {
	Path   string
	Limit  int  // bytes, past which it fails with [ErrTooLarge]; 0 for the host's limit
	Keep   bool // leave the bytes on the host, behind Handle
	Base64 bool // give them in base64
	Outcome
	Data   string
	Handle Handle
	SHA1   string // of what was read, for [Unchanged]
}

// MessageName implements [Named].
func (*Read) MessageName() string { return "read" }

// Effect implements [Op].
func (*Read) Effect() Effect { return Looks }

// Fields implements [Message].
func (m *Read) Fields(f *Fields) {
	f.String("path", &m.Path)
	f.Int("limit", &m.Limit)
	f.Bool("base64", &m.Base64)
	f.Bool("keep", &m.Keep)
	f.Reply()
	f.Data("data", &m.Data)
	f.Handle("handle", &m.Handle)
	f.String("sha1", &m.SHA1)
}

// List describes what a directory holds. Each entry's Path is relative to it.
type List struct {
	Path     string
	Depth    int // 1 for its children alone, 0 for no limit
	Follow   bool
	Checksum string
	// Paged lifts the limit on entries. They come in pages, each sorted, and a directory
	// never comes after what it holds. For the next page, send a List with only After.
	Paged bool
	After Handle // the last page's Rest
	Outcome
	Entries []Entry
	Rest    Handle // 0 with the last page
}

// MessageName implements [Named].
func (*List) MessageName() string { return "list" }

// Effect implements [Op].
func (*List) Effect() Effect { return Looks }

// Fields implements [Message].
func (m *List) Fields(f *Fields) {
	f.String("path", &m.Path)
	f.Int("depth", &m.Depth)
	f.Bool("follow", &m.Follow)
	f.String("checksum", &m.Checksum)
	f.Bool("paged", &m.Paged)
	f.Handle("after", &m.After)
	f.Reply()
	Structs(f, "entries", &m.Entries)
	f.Handle("rest", &m.Rest)
}

// Glob finds the paths that match a shell pattern.
type Glob struct {
	Pattern string
	Outcome
	Paths []string
}

// MessageName implements [Named].
func (*Glob) MessageName() string { return "glob" }

// Effect implements [Op].
func (*Glob) Effect() Effect { return Looks }

// Fields implements [Message].
func (m *Glob) Fields(f *Fields) {
	f.String("pattern", &m.Pattern)
	f.Reply()
	f.Strings("paths", &m.Paths)
}

// Expand replaces a leading ~ or ~user, and each $NAME or ${NAME} that is set,
// as they are on the target. It seldom needs a round trip.
type Expand struct {
	Text string
	Outcome
	Expanded string
}

// MessageName implements [Named].
func (*Expand) MessageName() string { return "expand" }

// Effect implements [Op].
func (*Expand) Effect() Effect { return Looks }

// Fields implements [Message].
func (m *Expand) Fields(f *Fields) {
	f.String("text", &m.Text)
	f.Reply()
	f.String("expanded", &m.Expanded)
}

// Write replaces or creates a file atomically. A replaced file keeps its owner,
// mode, ACLs and label except where Attrs says otherwise. After any failure the
// old file is as it was. A link at Path is replaced, not followed.
type Write struct {
	Path     string
	Content  Content // or else
	From     string  // a file on the target to copy
	Attrs    Attrs
	If       *Unchanged
	Validate []string // a command that must accept the new file; %s is its path
	Expand   bool     // in Validate, ~ and $NAME are replaced as by [Expand], and %% is %
	Backup   bool
	Unsafe   bool // overwrite in place a file that can't be replaced, such as a bind mount
	Anew     bool // keep nothing of a replaced file, and take From's ACL and extended attributes
	Scratch  bool // as in [Exec]: Path is in a private temporary folder
	Outcome
	BackupPath     string
	Stdout, Stderr string // of Validate
}

// MessageName implements [Named].
func (*Write) MessageName() string { return "write" }

// Effect implements [Op].
func (*Write) Effect() Effect { return Changes }

// Fields implements [Message].
func (m *Write) Fields(f *Fields) {
	f.String("path", &m.Path)
	Struct(f, "content", &m.Content)
	f.String("from", &m.From)
	Struct(f, "attrs", &m.Attrs)
	Pointer(f, "if", &m.If)
	f.Strings("validate", &m.Validate)
	f.Bool("expand", &m.Expand)
	f.Bool("backup", &m.Backup)
	f.Bool("unsafe", &m.Unsafe)
	f.Bool("anew", &m.Anew)
	f.Bool("scratch", &m.Scratch)
	f.Reply()
	f.String("backup_path", &m.BackupPath)
	f.Data("stdout", &m.Stdout)
	f.Data("stderr", &m.Stderr)
}

// Unchanged is the state in which a [Write] expects to find its path. If it is
// in another, the Write fails with [ErrConflict].
type Unchanged struct {
	SHA1 string // "" expects the path to be absent
}

// Fields implements [Message].
func (m *Unchanged) Fields(f *Fields) {
	f.String("sha1", &m.SHA1)
}

// Mkdir creates a directory and its missing parents, giving Attrs to each that
// it creates. One that exists is left alone.
type Mkdir struct {
	Path    string
	Attrs   Attrs
	Scratch bool // as in [Write]
	Outcome
}

// MessageName implements [Named].
func (*Mkdir) MessageName() string { return "mkdir" }

// Effect implements [Op].
func (*Mkdir) Effect() Effect { return Changes }

// Fields implements [Message].
func (m *Mkdir) Fields(f *Fields) {
	f.String("path", &m.Path)
	Struct(f, "attrs", &m.Attrs)
	f.Bool("scratch", &m.Scratch)
}

// Remove deletes a path, and all below it. A missing one is no error.
type Remove struct {
	Path string
	Outcome
}

// MessageName implements [Named].
func (*Remove) MessageName() string { return "remove" }

// Effect implements [Op].
func (*Remove) Effect() Effect { return Changes }

// Fields implements [Message].
func (m *Remove) Fields(f *Fields) {
	f.String("path", &m.Path)
}

// Link atomically makes Path a link to Target, replacing a file or link.
type Link struct {
	Path, Target string
	Hard         bool
	Outcome
}

// MessageName implements [Named].
func (*Link) MessageName() string { return "link" }

// Effect implements [Op].
func (*Link) Effect() Effect { return Changes }

// Fields implements [Message].
func (m *Link) Fields(f *Fields) {
	f.String("path", &m.Path)
	f.String("target", &m.Target)
	f.Bool("hard", &m.Hard)
}

// Change sets the attributes of a path that exists.
type Change struct {
	Path   string
	More   []string // further paths, on POSIX; 64 KiB of them always fit
	Follow bool
	Attrs  Attrs
	Outcome
}

// MessageName implements [Named].
func (*Change) MessageName() string { return "change" }

// Effect implements [Op].
func (*Change) Effect() Effect { return Changes }

// Fields implements [Message].
func (m *Change) Fields(f *Fields) {
	f.String("path", &m.Path)
	f.Strings("more", &m.More)
	f.Bool("follow", &m.Follow)
	Struct(f, "attrs", &m.Attrs)
}

// Fetch copies a file from the target to the controller, atomically, making the
// folders that it needs.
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

// MessageName implements [Named].
func (*Fetch) MessageName() string { return "fetch" }

// Effect implements [Op].
func (*Fetch) Effect() Effect { return Changes }

// Fields implements [Message].
func (m *Fetch) Fields(f *Fields) {
	f.String("path", &m.Path)
	f.Handle("to", &m.To)
	f.String("below", &m.Below)
	f.Int("withhold", &m.Withhold)
	f.Reply()
	f.String("written", &m.Written)
	f.String("sha1", &m.SHA1)
	f.String("md5", &m.MD5)
	f.Bool("changed", &m.Changed)
}

// Dial opens a TCP connection from the target, and closes it again.
type Dial struct {
	Address string // host:port
	Receive int    // bytes to wait for, until the peer closes or Timeout passes
	Timeout time.Duration
	Outcome
	Data string
}

// MessageName implements [Named].
func (*Dial) MessageName() string { return "dial" }

// Effect implements [Op].
func (*Dial) Effect() Effect { return Looks }

// Fields implements [Message].
func (m *Dial) Fields(f *Fields) {
	f.String("address", &m.Address)
	f.Int("receive", &m.Receive)
	f.Duration("timeout", &m.Timeout)
	f.Reply()
	f.Data("data", &m.Data)
}

// Reset drops the connection, so that the next operation logs in afresh.
type Reset struct{ Outcome }

// MessageName implements [Named].
func (*Reset) MessageName() string { return "reset" }

// Effect implements [Op].
func (*Reset) Effect() Effect { return Looks }

// Fields implements [Message].
func (*Reset) Fields(*Fields) {}

// Attrs are attributes to set. A zero field is left as it is.
type Attrs struct {
	Mode               *int   // Unix permission bits, 07777 at most
	Owner, Group       string // a name or a number
	Accessed, Modified time.Time
}

// Fields implements [Message].
func (m *Attrs) Fields(f *Fields) {
	f.OptionalInt("mode", &m.Mode)
	f.String("owner", &m.Owner)
	f.String("group", &m.Group)
	f.Time("accessed", &m.Accessed)
	f.Time("modified", &m.Modified)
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

// Fields implements [Message].
func (m *Entry) Fields(f *Fields) {
	f.String("path", &m.Path)
	f.String("kind", (*string)(&m.Kind))
	f.Int("mode", &m.Mode)
	f.Int("uid", &m.UID)
	f.Int("gid", &m.GID)
	f.String("owner", &m.Owner)
	f.String("group", &m.Group)
	f.Int("size", &m.Size)
	f.Uint("device", &m.Device)
	f.Uint("inode", &m.Inode)
	f.Uint("links", &m.Links)
	f.Int("blocks", &m.Blocks)
	f.Int("block_size", &m.BlockSize)
	f.Time("accessed", &m.Accessed)
	f.Time("modified", &m.Modified)
	f.Time("changed", &m.Changed)
	f.Int("access", &m.Access)
	f.String("link_target", &m.LinkTarget)
	f.String("resolved", &m.Resolved)
	f.String("checksum", &m.Checksum)
	f.String("context", &m.Context)
}
