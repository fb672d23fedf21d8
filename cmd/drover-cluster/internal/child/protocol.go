// Package child runs a project in a process of its own, so that it can be stopped
// for certain. A worker calls [Process.Run], and the process calls [Main].
//
// The process works only while it holds a [Lease], which the worker keeps
// extending. So it stops when its worker is dead, frozen, or cut off from Temporal.
package child

import (
	"time"

	"github.com/drover-run/drover/cmd/drover-cluster/internal/launch"
	"github.com/drover-run/drover/runtime"
)

// Command is the argument with which the program is to call [Main].
const Command = "child"

// The process reads a Request and then updates from one descriptor, and writes
// replies to another. Programs that it starts inherit neither.
const (
	requestFD = 3
	replyFD   = 4
)

// An Errand is what a process does with its project.
type Errand string

// The errands.
const (
	Install Errand = "install" // what drover.lock pins
	List    Errand = "list"    // its hosts
	Run     Errand = "run"
	Plan    Errand = "plan"
	Apply   Errand = "apply"
)

// A Request is an errand, and all that it needs.
type Request struct {
	runtime.Request
	Secrets map[string]string
	Do      Errand
	Plan    []byte // the file to apply
	Asks    bool   // a strategy's questions go to the worker

	Label string // for the log
	Mask  Mask
	Lease Lease
	// Grace is how long the process has to kill its tasks once its lease has run out.
	Grace time.Duration
}

// A Lease lets the process work Until some time.
type Lease struct {
	Until time.Time
	Stop  bool // start no more tasks
	Kill  bool // and kill those that run
}

// A Result is what the process came to.
type Result struct {
	Report launch.Report
	Hosts  []string // of a listing
	Plan   []byte   // the file of one that was made
}

type update struct {
	Lease  *Lease  `json:",omitempty"`
	Answer *answer `json:",omitempty"`
}

// Questions are numbered, since the process may give one up.
type question struct {
	Number int
	Text   string
}

type answer struct {
	Number   int
	Approved bool
}

type reply struct {
	Progress *launch.Progress `json:",omitempty"`
	Log      []byte           `json:",omitempty"`
	Question *question        `json:",omitempty"`
	Result   *Result          `json:",omitempty"`
}
