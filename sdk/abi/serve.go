package abi

// With the operations in this file a connection carries a session itself, where
// the host has no way to the target. It starts shells there and relays their
// bytes; commands, transfers and become all run over those.

// A Request is what the host wants done with a process on the target.
type Request string

// The requests.
const (
	Start   Request = "start"   // start Argv
	Input   Request = "input"   // write Data to its standard input
	EOF     Request = "eof"     // close its standard input
	Release Request = "release" // let go of it, without killing it
)

// Accept waits for the host's next request. The first one hands over the session.
// The call then lasts until the host closes the session.
type Accept struct {
	Outcome
	Request Request
	Process int // the host's number for it
	Argv    []string
	Data    string
}

// MessageName implements [Named].
func (*Accept) MessageName() string { return "accept" }

// Effect implements [Op].
func (*Accept) Effect() Effect { return Looks }

// Fields implements [Message].
func (m *Accept) Fields(f *Fields) {
	f.Reply()
	f.String("request", (*string)(&m.Request))
	f.Int("process", &m.Process)
	f.Strings("argv", &m.Argv)
	f.Data("data", &m.Data)
}

// Emit passes on what a process printed, and then whether it has ended. Wait for
// the reply before the next Emit for the same process.
type Emit struct {
	Process        int
	Stdout, Stderr string
	Exited         bool
	Status         int
	Outcome
}

// MessageName implements [Named].
func (*Emit) MessageName() string { return "emit" }

// Effect implements [Op].
func (*Emit) Effect() Effect { return Looks }

// Fields implements [Message].
func (m *Emit) Fields(f *Fields) {
	f.Int("process", &m.Process)
	f.Data("stdout", &m.Stdout)
	f.Data("stderr", &m.Stderr)
	f.Bool("exited", &m.Exited)
	f.Int("status", &m.Status)
}
