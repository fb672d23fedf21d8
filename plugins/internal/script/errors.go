package script

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"go.starlark.net/resolve"
	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"github.com/drover-run/drover/sdk/abi"
)

// A failure is an operation's error, or the script's own by fail.
type failure struct {
	error
	result abi.Dict // what an action adds to its result
}

func (f failure) Unwrap() error { return f.error }

// A fault is an error that no input excuses: the script has misused the ABI, or passed a limit.
// It is reported as a panic, which fails "drover plugin test". A key that a dict lacks is
// none, since the dict may be a server's answer.
type fault struct{ error }

func (f fault) Unwrap() error { return f.error }

// blame makes a fault of an error that is no failure.
func blame(err error) error {
	if _, excused := errors.AsType[failure](err); excused || err == nil {
		return err
	}
	return fault{err}
}

func isFault(err error) bool {
	if _, ok := errors.AsType[failure](err); ok {
		return false
	}
	_, ok := errors.AsType[fault](err)
	// The interpreter gives these two no type.
	text := err.Error()
	misspelled := strings.Contains(text, " field or method") && !strings.HasPrefix(text, "NoneType ")
	return ok || misspelled || strings.HasPrefix(text, cancelled)
}

// cancelled begins the error of a [thread] that has passed a limit.
const cancelled = "Starlark computation cancelled: "

// explain begins err with its place in the script. Source is needed only for an error of syntax.
func explain(err error, source string) *abi.Error {
	e := abi.AsError(err)
	var at syntax.Position
	if bad, ok := errors.AsType[syntax.Error](err); ok {
		at, e.Message = bad.Pos, bad.Msg
	} else if unbound, ok := errors.AsType[resolve.ErrorList](err); ok {
		at, e.Message = unbound[0].Pos, unbound[0].Msg
	} else if raised, ok := errors.AsType[*starlark.EvalError](err); ok {
		e.Message = strings.TrimPrefix(raised.Msg, cancelled)
		frames := slices.DeleteFunc(raised.CallStack, func(f starlark.CallFrame) bool { return f.Pos.Line == 0 }) // built-ins
		if slices.Reverse(frames); len(frames) > 0 {
			at, e.Message = frames[0].Pos, e.Message+callers(frames[1:])
		}
	}
	if _, meant := errors.AsType[failure](err); !meant && e.Remedy == "" {
		e.Remedy = remedy(e.Message, lineOf(source, int(at.Line)))
	}
	if at.IsValid() {
		e.Message = fmt.Sprintf("%s:%d: %s", at.Filename(), at.Line, e.Message)
	}
	return e
}

// callers names the nearest few lines that led to an error.
func callers(frames []starlark.CallFrame) string {
	if len(frames) == 0 {
		return ""
	}
	var lines []string
	for _, f := range frames[:min(len(frames), 4)] {
		lines = append(lines, "line "+strconv.Itoa(int(f.Pos.Line)))
	}
	return " (called from " + strings.Join(slices.Compact(lines), ", from ") + ")"
}

func lineOf(source string, number int) string {
	for line := range strings.Lines(source) {
		if number--; number == 0 {
			return line
		}
	}
	return ""
}

// habits are what Python has and Starlark lacks, by how the error about each begins.
var habits = []struct{ message, remedy string }{
	{"got import,", "there are no imports: json, shlex, helper and op are always there"},
	{"got from,", "there are no imports, and a field named from is written from_"},
	{"got try,", `there is no try: give the operation ignore_errors=True, and look at its reply's .error`},
	{"got raise,", `write fail("message")`},
	{"got class,", "there are no classes: use functions and dicts"},
	{"got with,", "there is no with: the operations read and write take a whole file"},
	{"got is,", "write == or != in place of is and is not"},
	{"got del,", "use the method pop"},
	{"got global,", "globals cannot change once the top level has run: pass values to functions"},
	{"got nonlocal,", "keep the value in a list or dict, and change that"},
	{"got yield,", "there are no generators: return a list"},
	{"got for,", "there are no generators: write the comprehension in [ and ]"},
	{"got '**', want", "there is no ** for powers"},
	{"got string literal,", "join texts with +"},
	{"unexpected input character '@'", "there are no decorators: write action(my_function) below the function"},
	{"undefined: isinstance", `write type(x) == "string", or "int", "float", "bool", "list", "dict"`},
	{"undefined: open", "use the operations read and write"},
	{"string value is not iterable", "use text.codepoints() or text.splitlines()"},
}

func remedy(message, line string) string {
	if strings.HasPrefix(message, "got string literal,") && (strings.Contains(line, `f"`) || strings.Contains(line, "f'")) {
		return `there are no f-strings: write "{}".format(x), or "%s" % x`
	}
	for _, h := range habits {
		if strings.HasPrefix(message, h.message) {
			return h.remedy
		}
	}
	if strings.Contains(message, " frozen ") {
		return "what the top level made cannot change: copy it first, as with list(x) or dict(x)"
	}
	return ""
}

// mismatch says that v is not what was wanted. It leaves out v itself, which may be secret.
func mismatch(v starlark.Value, wanted string) error {
	return fmt.Errorf("got %s, want %s", v.Type(), wanted)
}

// within says in which field, or which operation, err arose.
func within(name string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", name, err)
}
