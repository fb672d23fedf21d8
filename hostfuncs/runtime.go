package hostfuncs

import (
	"context"
	"time"

	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/sdk/abi"
	"github.com/drover-run/drover/transport"
)

// This file declares what the sandbox needs from the runtime around it.

// A Task is one call of an action, on one host, after delegation.
type Task struct {
	Args      value.Dict // evaluated, but not yet checked against the declaration
	Host      string
	Check     bool
	Diff      bool
	Verbosity int
	NoLog     bool     // drop the guest's log lines
	Env       []string // NAME=value, for every command that the action runs
	Target    Target
	Project   Project
	Variables Variables
	// Plan is set while a plan is made, or if the task is held to one.
	Plan Plan
	// Login, if set, says how the task's own host is reached, which may not be Target.
	Login func(*abi.Login) error
	// Terminal, if set, says whether a command over SSH that asks for a terminal gets one.
	Terminal func() (bool, error)
	// Unread says that nothing depends on what commands print, so that it may be cut
	// short where it would pass the limit.
	Unread bool
	// Defaults, if set, returns the module_defaults of an action that the task is handed on to.
	Defaults func(action string) (value.Dict, error)
	// Conceal, if set, is given each value of the result that the action declares secret.
	Conceal func(v any)
	// Output, if set, receives what commands print, as they print it.
	Output func(chunk []byte, stderr bool)
	// StandIn, if set, returns what does the task once a built-in action has declined it, or nil.
	StandIn func() func(context.Context, Task) (value.Dict, error)
}

// A Target is the host that a task acts on. It connects at its first use. An action
// reaches it only through a gate: see [Gate].
type Target interface {
	// Do is [transport.Session.Do], as the user that the task becomes.
	Do(ctx context.Context, ops ...transport.Op) error
	Reset(ctx context.Context) error
	// Becomes reports whether Do acts as another user than the one logged in.
	Becomes() bool
	// Connection is the short name of the plugin that reaches it.
	Connection() string
	// Windows reports whether that plugin reaches it through PowerShell.
	Windows() bool
}

// A Project gives a task the controller's files. Guests see only handles.
type Project interface {
	// Find resolves a task's argument along its search path. Folder is "files"
	// or "templates".
	Find(folder, name string) (path string, err error)
	// Content opens a file at or below a found path, decrypting a vaulted one
	// if asked to.
	Content(path string, decrypt bool) (transport.Content, error)
	// Render evaluates the template at a found path with the task's variables.
	// Options are the template action's, such as trim_blocks, src and dest.
	Render(ctx context.Context, path string, options value.Dict) (string, error)
}

// Variables are a host's variables and cached facts, evaluated. The sandbox
// checks a guest's grants before it asks.
type Variables interface {
	Variable(ctx context.Context, name string) (v any, defined bool, err error)
	// Fact takes a name without the ansible_ prefix.
	Fact(name string) (v any, known bool)
}

// A Scheduler runs the hosts of one [Roster] as a strategy directs. Hosts are indexes
// as in [abi.RunStrategy], and have been checked. Text is fit to show. The strategy uses
// it only while the scheduler itself is running the strategy.
type Scheduler interface {
	// Advance lets parked hosts go on.
	Advance(m *abi.Advance)
	// Fail makes parked hosts fail where they stand, as a failed task would.
	Fail(hosts []int, reason string)
	// Drop takes parked or done hosts out of the run.
	Drop(hosts []int, reason string)
	// Stop lets running tasks finish, starts no other, and fails the run.
	Stop(reason string, rolledBack bool)
	// Halted says why hosts no longer wait for the strategy, or is empty.
	Halted() abi.Halt

	Outline() []abi.StepInfo
	Standing(host int) abi.Standing
	Variables(host int) (Variables, error)
	// FindHandler says why name is none of the play's.
	FindHandler(name string) error

	Status(text string)
	Decide(kind, text string, hosts []int)
	Mark(hosts []int, as string)
	Remember(values value.Dict)
	Recall(key string) any

	// Await runs work on another goroutine, and then resume on the scheduler's.
	// Until then the strategy has not stalled. Only work may call the methods after it.
	Await(work func(context.Context), resume func() error)
	Sleep(ctx context.Context, d time.Duration) error
	Ask(ctx context.Context, name, question string) (approved bool, err error)
	RunHandler(name string, hosts []int) []Handled
}

// Handled is an [abi.Handled] whose result has yet to be converted, and granted.
type Handled struct {
	Outcome abi.HostOutcome
	Unknown bool
	Result  value.Dict
}
