package abi

// Foresee tells a plan what a program with an [Exec.Intent] would have done, and asks what
// earlier ones would have. It takes its place in its batch. Outside a plan, or from any but
// a built-in module, it does nothing.
//
//abi:operation effect=looks grant=read
type Foresee struct {
	// Note has texts, by name, for later tasks on the same machine. The host itself reads
	// "user/NAME" and "group/NAME", as lines of passwd and group. An empty text is an account
	// that is gone, and an empty ID is one that is not known yet.
	Note   Dict
	Recall []string // the beginnings of the names of notes to reply with
	Below  []string // paths, at or below which to find those that the plan changes
	// Implied says that the changes after it in its batch are part of what that program does.
	// Later looks see them, but they are neither shown nor permitted.
	Implied bool
	Touches []string // paths at or below which that program changes more than is foretold
	Unknown []string // keys of the result, at any depth, whose values are known only at apply
	Unsure  string   // why what the task does is known only at apply, if it is
	Outcome
	Notes   Dict
	Planned []string
}
