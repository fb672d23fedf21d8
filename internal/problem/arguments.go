package problem

// BadArguments marks an action's refusal of the arguments that it was given.
// Playbooks compare its words, so a result gives them without place or remedy.
type BadArguments struct{ Err error }

func (b *BadArguments) Unwrap() error { return b.Err }
func (b *BadArguments) Error() string { return b.Err.Error() }
