package abi

// An Effect is the most that an operation can do to the world.
type Effect uint8

// The effects. Each operation declares its own.
const (
	Changes Effect = iota // it alters what it names
	Opaque                // it hands work to a program or a server, and the host cannot tell
	Looks                 // it alters nothing
)

// Effect implements [Op] for an operation that does not declare one, so that the
// omission cannot let it through in check mode.
func (*Outcome) Effect() Effect { return Changes }

// ClaimedEffect is op's effect to a host that believes its sender: an opaque
// operation that is marked ReadOnly is then a look.
func ClaimedEffect(op Op) Effect {
	if marked, ok := op.(interface{ readOnly() bool }); ok && marked.readOnly() {
		return Looks
	}
	return op.Effect()
}
