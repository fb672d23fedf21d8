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
//
// Package abi declares the operations. Where one has a handle or bulk data, this package
// wraps it with a stream or a value that takes that field's place. A session ignores the
// fields that are only about handles and grants, such as Keep and Scratch.
type Op interface {
	Result() *abi.Outcome
	Effect() abi.Effect
}

// These operations are plain data, so a session takes them as a guest sends them.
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

// Exec is [abi.Exec] with streams. A session believes ReadOnly, so clear it unless its
// sender is trusted. Only Login, as the login user, gets a real terminal.
type Exec struct {
	abi.Exec
	Stdin          Content // nil for none
	Stdout, Stderr io.Writer
	// Job, if set, detaches the program: Exec returns once it has started, and it
	// outlives the connection. The target enforces Timeout. See [Poll]. It does not
	// go with Login or Terminal.
	Job *Job
	// Server, if set, may run the program in its place. It needs Stdin, yields to Job, and
	// does not go with Login or Terminal.
	Server Server
}

// Effect implements [Op].
func (op *Exec) Effect() abi.Effect {
	if op.Job != nil {
		return abi.Opaque
	}
	return abi.ClaimedEffect(&op.Exec)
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

// PowerShell is [abi.PowerShell] with its values as JSON. A session that is not
// Windows' gives [errors.ErrUnsupported].
type PowerShell struct {
	abi.PowerShell
	Params string   // an object, or ""
	Env    []string // as in [abi.Exec]
	Output string   // an array
}

// Effect implements [Op].
func (op *PowerShell) Effect() abi.Effect { return abi.ClaimedEffect(&op.PowerShell) }

// Dial is [abi.Dial], but hands over the connection, which the caller closes. A session
// that can't open one gives [errors.ErrUnsupported].
type Dial struct {
	abi.Dial
	Conn net.Conn
}

// Read is [abi.Read], but streams the bytes into To. A Limit of 0 is none.
type Read struct {
	abi.Read
	To io.Writer
}

// List is [abi.List], with a stream in place of pages.
type List struct {
	abi.List
	// Each, if set, may be given the entries as they arrive, in place of Entries. A
	// directory never comes after what it holds.
	Each func([]abi.Entry) error
}

// Expand is [abi.Expand] in a task's environment.
type Expand struct {
	abi.Expand
	Env []string // as in [abi.Exec]
}

// Write is [abi.Write] with a stream. If is checked under a lock that other writers
// respect, and a new file gets its path's default SELinux label.
type Write struct {
	abi.Write
	Content Content
	Env     []string // for Validate, as in [abi.Exec]
}
