package task

import (
	"context"
	"errors"
	"time"

	"github.com/drover-run/drover/hostfuncs"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/base/event"
	"github.com/drover-run/drover/runtime/internal/base/prompt"
	"github.com/drover-run/drover/runtime/internal/base/virtual"
)

// A World is the part of the engine's world that all tasks share.
type World interface {
	prompt.Prompter
	Now() time.Time
	Sleep(ctx context.Context, d time.Duration) error
	// Clock starts the items of parallel loops and times tasks out. Nil is real time.
	Clock() *virtual.Clock
}

// An Entry is the world's side of one task on one host. The items of its loop may
// share it. Items count from 1, and 0 is the task itself.
type Entry interface {
	// Replayed reports whether the task had finished before the run was resumed. It is
	// then only computed again: it does not wait, and nothing is told of it.
	Replayed() bool
	// Context returns the context in which an item is evaluated.
	Context(ctx context.Context, item int) context.Context
	// Result may give the result of the whole task, which then does not run.
	Result(ctx context.Context) (values value.Dict, given bool, err error)
	// Act gives the result of an action, which perform would really carry out.
	Act(ctx context.Context, a Act, perform Perform) (value.Dict, error)
	// Fault says what follows when a part of the task cannot be evaluated: an error
	// fails the task, and nil goes on without that part. For [When] and
	// [CoreArguments], [ErrSkip] skips the task.
	Fault(f Fault) error
	// Forecast says what is doubtful in an item's result so far. It is nil unless a plan is being made.
	Forecast(item int) *Forecast
	// Latecomers returns the hosts that are to be put in a group along with this one.
	Latecomers(group string) []Latecomer
	// EndItem is told how an item ended, and cut says that it failed only because the
	// run is stopping. It reports whether that is news.
	EndItem(item int, label any, r event.Result, cut bool) (news bool)
	// End is told how the task ended. It sets how long a replayed task really took.
	// An error is as for the engine's Track.Begin.
	End(out *Outcome) error
}

// A Latecomer is a host that has yet to run a task which others have finished.
type Latecomer struct {
	Host string
	Rank int // as [Place.Rank]
}

// A Perform carries out an action.
type Perform func(context.Context) (value.Dict, error)

// An Act is one run of an action that reaches outside the run.
type Act struct {
	Item    int   // from 1 in a loop
	Attempt int   // from 0
	Args    []any // everything evaluated that says what it does
	// Task is what a plugin is about to be given, or nil for a core action. A world may
	// replace its Project, to see which files the plugin asks for.
	Task *hostfuncs.Task
	// Reach sets Task's Target, for a world that needs it before the action is performed.
	Reach func() error
	// Secret reports whether the argument of that name is made from a secret. It evaluates it again.
	Secret func(name string) bool

	Registers bool // a later task may read its result
	Judged    bool // conditions decide whether it failed, so a rescue may read it
	Notifies  bool
	Async     bool
	Python    bool // it is a module or an action plugin of Ansible's, so no gate knows what it does
	Insists   bool // it has check_mode: false
	Undiffed  bool // it has diff: false
	// Background says that the action goes on in the controller after it has returned.
	Background bool
}

// A Fault is a part of a task that could not be evaluated.
type Fault struct {
	Item   int
	Part   Part
	Cause  error             // not masked
	NoLog  func() bool       // evaluates whether the task has no_log
	Args   func() value.Dict // evaluates those of the action's arguments that can be
	Target func() (hostfuncs.Target, error)
}

// A Part is one of the things that a task evaluates.
type Part uint8

// The parts, in the order in which they are evaluated.
const (
	Loop Part = iota // without it the task runs once
	When
	Keywords
	CoreArguments
	Arguments // of any other action
	ChangedWhen
	FailedWhen
	Until
	Ending // the task has failed, but its [Forecast] is doubtful
)

// A Refusal is the error with which a world keeps an action from going on. It fails the host,
// whatever ignore_errors, until and rescue say.
type Refusal struct{ error }

// Refuse returns err as a [Refusal].
func Refuse(err error) error { return Refusal{err} }

func (r Refusal) Unwrap() error { return r.error }

var (
	// ErrSkip is for [Entry.Fault].
	ErrSkip = errors.New("the task is skipped")
	// ErrTimedOut is the error of an action that outlasted its task's timeout.
	ErrTimedOut = errors.New("timed out")
)
