package abi

// Arguments checks and converts arguments for another action of the same module,
// as if a task had given them to it.
// It converts them over that action's module_defaults. It refuses an action that takes handles
// or [Arg.NoLog] arguments, and in check mode one that does not support it.
//
//abi:operation effect=looks
type Arguments struct {
	Action string // its declared name
	Given  Dict
	Outcome
	Args Dict
}
