// Package rule names the rules of the ABI, and marks the errors that break one.
// The names are part of the ABI: sdk/ABI.md lists them.
package rule

import (
	"errors"
	"fmt"
)

// A Rule is something that every guest must do.
type Rule string

// The rules.
const (
	Module        Rule = "module"
	Manifest      Rule = "manifest"
	NoCrash       Rule = "no-crash"
	Time          Rule = "time"
	Limits        Rule = "limits"
	Pointers      Rule = "pointers"
	Encoding      Rule = "encoding"
	OwnCall       Rule = "own-call"
	Messages      Rule = "messages"
	IgnoreUnknown Rule = "ignore-unknown"
	Finish        Rule = "finish"
	Results       Rule = "results"
	Handles       Rule = "handles"
	Secrets       Rule = "secrets"
	CheckMode     Rule = "check-mode"
	ParkedOnly    Rule = "parked-only"
	AllDone       Rule = "all-done"
	NoStall       Rule = "no-stall"
)

type breach struct {
	error
	rule Rule
}

func (b breach) Unwrap() error { return b.error }

// Errorf returns an error that breaks r.
func (r Rule) Errorf(format string, args ...any) error { return r.Mark(fmt.Errorf(format, args...)) }

// Mark says that err breaks r, unless it already names a rule.
func (r Rule) Mark(err error) error {
	if err == nil || r == "" || Of(err) != "" {
		return err
	}
	return breach{err, r}
}

// Of returns the rule that err breaks, or "".
func Of(err error) Rule {
	b, _ := errors.AsType[breach](err)
	return b.rule
}
