package journal

import (
	"errors"
	"strings"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/runtime/internal/run/task"
	"github.com/drover-run/drover/transport"
)

// The errors that a run tells apart from all others.
const (
	faultUnreachable = "unreachable"
	faultSevered     = "severed" // unreachable, after a request had gone out
	faultTimeout     = "timeout"
)

func faultOf(err error) string {
	if e, ok := errors.AsType[*transport.UnreachableError](err); ok && e.Started {
		return faultSevered
	} else if ok {
		return faultUnreachable
	}
	if errors.Is(err, task.ErrTimedOut) {
		return faultTimeout
	}
	return ""
}

// A recordedError prints as the error that was recorded, and is of its kind.
type recordedError struct {
	text  string
	kinds []error
}

func (e *recordedError) Error() string   { return e.text }
func (e *recordedError) Unwrap() []error { return e.kinds }

func recordedFault(text, fault string) error {
	// The text begins with its place already, so nothing is to add another.
	place, _, _ := strings.Cut(text, ": ")
	e := &recordedError{text, []error{problem.At(problem.Pos{File: place}, "")}}
	switch fault {
	case faultUnreachable, faultSevered:
		e.kinds = append(e.kinds, &transport.UnreachableError{Cause: errors.New(text), Started: fault == faultSevered})
	case faultTimeout:
		e.kinds = append(e.kinds, task.ErrTimedOut)
	}
	return e
}
