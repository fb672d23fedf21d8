package abi

// Arguments checks and converts arguments for another action of the same module,
// as if a task had given them to it.
type Arguments struct {
	Action string // its declared name
	Given  Dict
	Outcome
	Args Dict
}

// MessageName implements [Named].
func (*Arguments) MessageName() string { return "arguments" }

// Effect implements [Op].
func (*Arguments) Effect() Effect { return Looks }

// Fields implements [Message].
func (m *Arguments) Fields(f *Fields) {
	f.String("action", &m.Action)
	f.Dict("given", &m.Given)
	f.Reply()
	f.Dict("args", &m.Args)
}
