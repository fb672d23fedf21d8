package lang

import (
	"context"
	"iter"

	"github.com/drover-run/drover/internal/disturb"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/base/outside"
)

// A Kind is one of the three namespaces of functions.
type Kind uint8

// The kinds of function.
const (
	Filter Kind = iota
	Test
	Lookup

	builtin // a method, or a function of the language itself
)

// String gives "filter", "test" or "lookup".
func (k Kind) String() string { return [...]string{"filter", "test", "lookup", "function"}[k] }

// A Library finds functions by their short or full names.
type Library interface {
	Find(kind Kind, name string) (*Func, bool)
	Names(kind Kind) iter.Seq[string]
}

// A Func is a filter, a test or a lookup. The engine matches a call's arguments
// to Params, so Run finds each at a fixed index.
//
// A filter's or a test's first parameter is its input. A lookup gets its terms
// in Rest and its options by Params, and returns a list.
type Func struct {
	Params []Param
	// Rest and Named accept further positional and keyword arguments.
	Rest, Named bool
	// Raw passes arguments as they are, so they may be undefined, omit, a View or
	// a container not yet evaluated. Otherwise Run sees only plain values, and
	// an undefined argument is the call's result. A list that Run builds from
	// raw values or from tuples must go through [List], and a dict through [Dict].
	Raw bool
	// HandsOn passes arguments evaluated, but with their marks, to a function that only
	// rearranges them. It opens them with [Parts], and reads them with [Plain].
	HandsOn bool
	// Sealed takes, in Jinja, an input that cannot be decrypted as its ciphertext.
	Sealed bool
	Run    func(c *Call) (any, error)
	// RunEach, if set, serves map: it is Run for each of inputs, in one call.
	RunEach func(c *Call, inputs []any) ([]any, error)
}

// Outside returns run as a function that reads something outside the run, such as
// a file, so that its result is an input: see [outside.Input].
func Outside(name string, run func(*Call) (any, error)) func(*Call) (any, error) {
	return func(c *Call) (any, error) {
		return outside.Input(c.Context, name, []any{c.Args, c.Rest}, func() (any, error) { return run(c) })
	}
}

// Disturbing returns run as a function that may change something, such as one that starts
// a program. Put it around [Outside], so that a refusal is not recorded as an input.
func Disturbing(run func(*Call) (any, error)) func(*Call) (any, error) {
	return func(c *Call) (any, error) {
		done, err := disturb.Begin(c.Context)
		if err != nil {
			return nil, err
		}
		defer done()
		return run(c)
	}
}

// A Param is one parameter of a [Func].
type Param struct {
	Name     string
	Default  any
	Required bool
}

// A Call is one use of a [Func]. It is valid only until Run returns. An argument that
// is escaped or marked text comes as a plain string: see [Call.Given].
type Call struct {
	Context context.Context
	Scope   Scope
	Args    []any // one for each Param
	Rest    []any
	Named   value.Dict

	run       *run
	params    []Param
	arguments arguments // as the caller passed them: see Given
	failed    error     // what went wrong in Member, which has no error of its own
}
