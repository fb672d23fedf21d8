package problem

import "strconv"

// Ansible's exit codes for a command that could not do its work.
const (
	ExitError       = 1
	ExitUsage       = 2
	ExitUnparsable  = 4
	ExitSettings    = 5
	ExitInterrupted = 99
)

// An Ending is an error that says what the command's exit code is to be. Err is nil if
// there is nothing more to tell the user.
type Ending struct {
	Code int
	Err  error
}

// Exit returns an [Ending].
func Exit(code int, err error) error { return Ending{code, err} }

func (e Ending) Unwrap() error { return e.Err }

func (e Ending) Error() string {
	if e.Err == nil {
		return "exit code " + strconv.Itoa(e.Code)
	}
	return e.Err.Error()
}
