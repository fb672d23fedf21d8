// Package playbook turns TOML and YAML files into plays and tasks. Both formats
// give the same model, with every template compiled and every import expanded.
// What was loaded never changes, so all hosts share it.
//
// A field of type any holds a playbook value that may be or contain a template,
// and is nil when it was not written. A condition is a bool or a compiled
// expression.
package playbook

import (
	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/load/vars"
)

// A Playbook is a file's plays, with those that it imports in their places.
type Playbook struct {
	Path  string
	TOML  bool
	Plays []*Play
}

// A Play applies tasks to the hosts of a pattern.
type Play struct {
	Pos   problem.Pos
	Dir   string // of the file that holds it, absolute: playbook_dir
	Name  any
	Hosts any
	Keywords

	Vars      vars.Layer
	VarsFiles []VarsFile
	Prompts   []Prompt

	GatherFacts, GatherSubset, GatherTimeout, FactPath any
	Strategy, StrategyOptions, Serial, Order           any
	MaxFailPercentage, ForceHandlers                   any

	// Roles are those whose variables the whole play sees: the ones it lists or
	// imports, in order.
	Roles []*Role
	// Tasks begins with a block for each listed role, and Handlers with a block
	// for the handlers of each of Roles and their dependencies.
	PreTasks, Tasks, PostTasks, Handlers []*Task
}

// A VarsFile is an entry of vars_files: the first of its names that exists.
type VarsFile struct {
	Pos   problem.Pos
	Names []any
}

// A Prompt is an entry of vars_prompt.
type Prompt struct {
	Pos                     problem.Pos
	Name                    string
	Text, Default           any
	Private, Confirm        bool
	Encrypt, Salt, SaltSize any
}

// Keywords are the settings that a task inherits from the blocks, roles, imports
// and play around it.
type Keywords struct {
	// These add to what is inherited.
	When           []any // conditions
	Tags           []any
	Environment    []any // each gives a dict
	ModuleDefaults []ModuleDefault
	Collections    []string

	// These replace it.
	Become, BecomeUser, BecomeMethod, BecomeFlags, BecomeExe any
	Connection, RemoteUser, Port                             any
	CheckMode, Diff, NoLog                                   any
	IgnoreErrors, IgnoreUnreachable, AnyErrorsFatal          any
	DelegateTo, DelegateFacts, RunOnce, Throttle, Timeout    any
	Notify                                                   any
}

// A ModuleDefault gives default arguments to one action.
type ModuleDefault struct {
	Action string // as in [Action]
	Group  string // empty if the action itself was named
	Args   any
}

// A Task is an action or a block: exactly one of the two is set.
type Task struct {
	Pos  problem.Pos
	Name any
	Keywords
	Vars vars.Layer

	Action *Action
	Block  *Block

	Loop  *Loop
	Retry *Retry

	// Register is a variable for the result. Or else Projections are variables that are made from it.
	Register                string
	Projections             vars.Layer
	SeesItself              bool  // it has Projections, or may read [CurrentTask]
	ChangedWhen, FailedWhen []any // conditions
	Async, Poll             any
	Listen                  []string

	// Faulty is only ever set under [Options.Survey]. Such a task may be neither
	// an action nor a block.
	Faulty bool
}

// An Action is what a task does.
type Action struct {
	// Name is canonical: a built-in's short name, whatever alias or collection
	// prefix was written.
	Name    string
	Written string
	// Args each give a dict, and a later one wins: the args keyword, then the
	// action's own. Free-form text is already under the argument that takes it,
	// such as cmd, file or name; meta's is under "action".
	Args []any
	// FreeForm is the argument that was written as such text, if any.
	FreeForm string
	// TextModes are the arguments that must not come to a number: see [NumericMode].
	TextModes []string
	// PassesOver, if set, tells the arguments that the action is not given.
	PassesOver func(name string) bool
	// Apply is an include's apply, as a block with no body.
	Apply *Task
	// Identity is what an include_role's vars add to its role's Key.
	Identity string
	// Via is the folder as written in whatever brought in an include's own file.
	Via string
	// Late is set when the name is a template, or only Ansible has the action. Args are then empty.
	Late *LateAction
	// Module is set when the action is one of Ansible's modules.
	Module *Module
	// StandIn, if set, gives the module that must run in a built-in action's place
	// because only it takes these arguments, or else nil.
	StandIn func(args value.Dict) *Module
	// Bridged is set when it is certain, before any host's values are known, that
	// one of those two will run.
	Bridged bool
}

// A Module says where one of Ansible's modules was found.
type Module struct {
	Name   string // in full, after redirects
	Path   string
	Plugin string // the file of the action plugin that runs in its place, if any
	// RunsOnce says that the plugin runs on one host for its whole batch.
	RunsOnce bool
}

// A Block is tasks that share keywords and variables. An import is one too.
type Block struct {
	Body, Rescue, Always []*Task
	// Role is set when the block is a use of a role. Body then holds a block for
	// each dependency, and then the role's own tasks. Several uses may hold the same
	// block of a dependency, so there can be far more paths than blocks.
	Role *Role
}

// A Loop repeats a task or a block.
type Loop struct {
	Items                      any
	With                       string // the lookup, for with_*
	Var, IndexVar              any
	Label, Pause, Parallel     any
	Extended, ExtendedAllItems any
	BreakWhen                  []any // conditions
}

// A Retry repeats a task or a block until its conditions hold or, without any,
// until it succeeds.
type Retry struct {
	Until          []any // conditions
	Retries, Delay any
}

// A Role is one use of a role.
type Role struct {
	Name       string // as shown before its tasks' names
	Collection string // "" outside one
	Path       string
	// Key is equal for uses that count as the same, of which a host runs only the
	// first unless AllowDuplicates is set.
	Key             string
	AllowDuplicates bool
	Included        bool // by include_role or import_role
	Public          bool // by import_role's own argument, which beats private_role_vars

	Defaults, Vars vars.Stack // its own files
	Given, Params  vars.Layer // the vars of its entry in a list of roles, and the entry's other keys
	Dependencies   []*Role
	Below          RoleFiles // of its dependencies, and of theirs
}
