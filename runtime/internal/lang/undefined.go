package lang

import (
	"errors"
	"fmt"

	"github.com/drover-run/drover/internal/value"
)

// Omit is the value of omit, which removes the entry that holds it.
var Omit any = omit{}

type omit struct{}

func (omit) String() string       { return "<<Omit>>" }
func (omit) TypeName() string     { return "_OmitType" }
func (omit) Equal(other any) bool { return other == Omit }

// An Undefined is the value of a variable or a member that does not exist. It
// passes through members and calls, and is the error of whatever needs a value.
type Undefined struct{ *miss }

// A miss records what was looked for. Most are tested and dropped, so the message
// and the nearest name wait until one is shown.
type miss struct {
	site
	key    any
	owner  any   // the value that has no such member, or else
	scope  Scope // the variables that have no such name
	locals *locals
	hint   string // the whole message, if there is no key
	// blank marks the value of "a if b" when b is false, which prints as nothing.
	blank bool
}

// Undef returns an Undefined whose message is formatted as by [fmt.Sprintf].
func Undef(format string, args ...any) Undefined {
	return Undefined{&miss{hint: fmt.Sprintf(format, args...)}}
}

func noMember(owner, key any) Undefined { return Undefined{&miss{owner: owner, key: key}} }

// TypeName names the type in messages.
func (Undefined) TypeName() string { return "UndefinedMarker" }

func (u Undefined) Error() string {
	switch {
	case u.hint != "":
		return u.hint
	case u.scope != nil:
		return value.Repr(u.key) + " is undefined"
	}
	return fmt.Sprintf("object of type '%s' has no attribute %s", value.TypeName(u.owner), value.Repr(u.key))
}

// candidates yields the names that would have been found.
func (u Undefined) candidates(yield func(string) bool) {
	for l := u.locals; l != nil; l = l.parent {
		for _, entry := range l.set {
			if !yield(entry.name) {
				return
			}
		}
	}
	if u.scope != nil {
		u.scope.Names()(yield)
		return
	}
	switch owner := Parts(unboxed(u.owner)).(type) {
	case View:
		owner.Scope.Names()(yield)
	case value.Dict:
		for key := range owner.All() {
			if name, ok := key.(string); ok && !yield(name) {
				return
			}
		}
	}
}

// IsUndefined reports whether err comes from using an undefined value.
func IsUndefined(err error) bool {
	_, ok := errors.AsType[Undefined](err)
	return ok
}

// orUndefined turns the failure to use an undefined value back into that value.
func orUndefined(v any, err error) (any, error) {
	if err == nil {
		return v, nil
	}
	u, ok := errors.AsType[Undefined](err)
	switch {
	case !ok:
		return nil, err
	case u.blank:
		return Undefined{&miss{site: u.site, hint: u.hint}}, nil
	}
	return u, nil
}

// needed fails if any of values is undefined.
func needed(values ...any) error {
	for _, v := range values {
		if u, ok := v.(Undefined); ok {
			return u
		}
	}
	return nil
}

func isBlank(v any) bool {
	u, ok := v.(Undefined)
	return ok && u.blank
}
