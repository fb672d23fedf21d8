package registry

// Traits say how the run treats an action.
type Traits uint32

// The traits.
const (
	RunsOnce      Traits = 1 << iota // on one host for its whole batch
	Steers                           // directs the host's cursor, and does not count in the recap
	IncludesRole                     // takes the host into a role
	IncludesTasks                    // takes the host into a file of tasks
	IncludesVars                     // sets the variables of a file
	SetsArguments                    // makes each of its arguments a variable
	AddsHosts                        // changes which hosts later tasks see
	Regroups                         // changes the members of groups
	Stops                            // is there to fail a host, or to end its play
	Waits                            // only sleeps, or asks the operator
	Computes                         // runs on the controller, and takes no time of its own
	GathersFacts
	RunsFactModules // stands for the modules that a host's facts come from
	NoAsync         // cannot run as a job
	OneCommand      // has nothing to do after its one command, which can so be left running
	HidesContent    // its argument "content" is never shown
)

// TraitsOf returns those of an action, by its canonical name. Most have none.
func TraitsOf(action string) Traits {
	if entry := declared[action]; entry != nil {
		return entry.traits
	}
	return 0
}

// Has reports whether t has any of some traits.
func (t Traits) Has(some Traits) bool { return t&some != 0 }
