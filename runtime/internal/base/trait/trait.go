// Package trait lists what the loader, a run and its output must know of an action, so
// that none of them tests a name. Package registry says which action has which.
package trait

// A Set is some traits.
type Set uint32

// What an action does.
const (
	RunsOnce      Set = 1 << iota // on one host for its whole batch
	Steers                        // directs the host's cursor, and does not count in the recap
	ImportsRole                   // the loader puts a role's tasks in its place
	ImportsTasks                  // the loader puts a file's tasks in its place
	IncludesRole                  // takes the host into a role
	IncludesTasks                 // takes the host into a file of tasks
	IncludesVars                  // sets the variables of a file
	SetsArguments                 // makes each of its arguments a variable
	AddsHosts                     // changes which hosts later tasks see
	Regroups                      // changes the members of groups
	Stops                         // is there to fail a host, or to end its play
	Waits                         // only sleeps, or asks the operator
	Computes                      // runs on the controller, and takes no time of its own
	Shows                         // is there to show a value, even an undefined one
	GathersFacts
	RunsFactModules // stands for the modules that a host's facts come from
	TakesCommand    // its free-form argument is a command, which it cannot do without
	PrintsCommand   // its result is best shown as what that command printed
	OneCommand      // has nothing to do after its one command, which can so be left running
	NoAsync         // cannot run as a job
	ReportsJob      // tells how a job is doing
	HidesContent    // its argument "content" is never shown
	Installs        // runs a package manager, whose scripts may edit any file
	Watches         // only looks at its target, or waits for something there
	Mirrors         // copies in either direction, so its source may be on the target
)

// Sets of several.
const (
	Imports  = ImportsRole | ImportsTasks
	Includes = IncludesRole | IncludesTasks
	// Directs are the actions that decide which task comes next.
	Directs = Imports | Includes | Steers
	// ChangesNothing are the actions that leave every target as it is.
	ChangesNothing = Computes | Watches | Waits | GathersFacts | ReportsJob
	// MakesVariables are the actions whose arguments become variables.
	MakesVariables = SetsArguments | AddsHosts
)

// Has reports whether s has any of some traits.
func (s Set) Has(some Set) bool { return s&some != 0 }
