package abi

// With the operations in this file a connection carries a session itself, where
// the host has no way to the target. It starts shells there and relays their
// bytes; commands, transfers and become all run over those.

// A Request is what the host wants done with a process on the target.
type Request string

// The requests.
const (
	Start   Request = "start"   // start [Accept.Argv]
	Input   Request = "input"   // write [Accept.Data] to its standard input
	EOF     Request = "eof"     // close its standard input
	Release Request = "release" // let go of it, without killing it
)

// Accept waits for the host's next request. The first one hands over the session.
// The call then lasts until the host closes the session.
//
//abi:operation effect=looks
type Accept struct {
	Outcome
	Request Request
	Process int // the host's number for it
	Argv    []string
	Data    string `abi:",bytes"`
}

// Emit passes on what a process printed, and then whether it has ended. Wait for
// the reply before the next one for the same process.
//
//abi:operation effect=looks
type Emit struct {
	Process        int
	Stdout, Stderr string `abi:",bytes"`
	Exited         bool
	Status         int
	Outcome
}
