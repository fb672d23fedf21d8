package abi

import "errors"

// An Error is why an operation or a call failed.
type Error struct {
	Code    string // may be empty
	Message string // in a failed action's result, this is msg
	Remedy  string // shown on a line of its own; in a failed action's result, this is fix
}

// The codes that the host gives. Any other failure has none. [errors.Is] compares
// codes, so errors.Is(read.Err, abi.ErrNotFound) asks the usual question.
var (
	ErrNotFound    = &Error{Code: "not_found", Message: "no such file or directory"}                     // as for files
	ErrPermission  = &Error{Code: "permission", Message: "permission denied"}                            // as for files
	ErrExists      = &Error{Code: "exists", Message: "file exists"}                                      // as for files
	ErrConflict    = &Error{Code: "conflict", Message: "the file changed after it was read"}             // the file changed after it was read: read it again
	ErrSkipped     = &Error{Code: "skipped", Message: "skipped after an earlier operation failed"}       // an earlier change in the batch failed
	ErrTooLarge    = &Error{Code: "too_large", Message: "larger than the limit"}                         // past a limit
	ErrTimeout     = &Error{Code: "timeout", Message: "timed out"}                                       // past a limit
	ErrUnreachable = &Error{Code: "unreachable", Message: "the target cannot be reached"}                // only for an action that declares [Declaration.Reconnects]; finish with it to mark the host unreachable
	ErrUnsupported = &Error{Code: "unsupported", Message: "the connection or the target cannot do this"} // this connection or target cannot do it
	ErrCheckMode   = &Error{Code: "check_mode", Message: "not done in check mode"}                       // to any kind but an action: refused in check mode
	ErrUnknown     = &Error{Code: "unknown", Message: "this host has no such operation"}                 // this host has no such operation or helper
)

// ErrPanic is the code that a guest gives.
var ErrPanic = &Error{Code: "panic", Message: "the plugin panicked"} // from the guest, in [Finish]: a fault in its own code

// ErrDeclined is the code with which a built-in action, before it has changed anything,
// leaves its task to Ansible's module of the same name. Where that cannot run, or from
// any other plugin, it is a failure like any other.
var ErrDeclined = &Error{Code: "declined", Message: "the action cannot do this task"} // from a built-in action, in [Finish]: Ansible's module is to do the task

// AsError returns err's text, with the code and remedy of any Error it wraps.
func AsError(err error) *Error {
	flat := &Error{Message: err.Error()}
	if inner, ok := errors.AsType[*Error](err); ok {
		flat.Code, flat.Remedy = inner.Code, inner.Remedy
	}
	return flat
}

func (e *Error) Error() string { return e.Message }

// Is reports whether target has the same code.
func (e *Error) Is(target error) bool {
	other, ok := target.(*Error)
	return ok && e.Code != "" && e.Code == other.Code
}

// Fix returns a copy of e that tells the user what to do about it.
func (e *Error) Fix(remedy string) *Error {
	return &Error{Code: e.Code, Message: e.Message, Remedy: remedy}
}
