package abi

import "errors"

// An Error is why an operation or a call failed. [errors.Is] compares codes, so
// errors.Is(read.Err, abi.ErrNotFound) asks the usual question.
type Error struct {
	Code    string
	Message string
	Remedy  string
}

// The codes that the host gives. Any other failure has none.
var (
	ErrNotFound    = &Error{Code: "not_found", Message: "no such file or directory"}
	ErrPermission  = &Error{Code: "permission", Message: "permission denied"}
	ErrExists      = &Error{Code: "exists", Message: "file exists"}
	ErrConflict    = &Error{Code: "conflict", Message: "the file changed after it was read"}
	ErrSkipped     = &Error{Code: "skipped", Message: "skipped after an earlier operation failed"}
	ErrTooLarge    = &Error{Code: "too_large", Message: "larger than the limit"}
	ErrTimeout     = &Error{Code: "timeout", Message: "timed out"}
	ErrUnreachable = &Error{Code: "unreachable", Message: "the target cannot be reached"}
	ErrUnsupported = &Error{Code: "unsupported", Message: "the connection or the target cannot do this"}
	ErrCheckMode   = &Error{Code: "check_mode", Message: "not done in check mode"}
	ErrUnknown     = &Error{Code: "unknown", Message: "this host has no such operation"}
)

// ErrPanic is the code with which a guest reports a fault in its own code.
var ErrPanic = &Error{Code: "panic", Message: "the plugin panicked"}

// ErrDeclined is the code with which a built-in action, before it has changed anything,
// leaves its task to Ansible's module of the same name. Where that cannot run, or from
// any other plugin, it is a failure like any other.
var ErrDeclined = &Error{Code: "declined", Message: "the action cannot do this task"}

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

// Fields implements [Message].
func (e *Error) Fields(f *Fields) {
	f.String("code", &e.Code)
	f.String("message", &e.Message)
	f.String("remedy", &e.Remedy)
}
