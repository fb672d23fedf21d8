// Package tool runs the programs that manage a system, for actions that read what
// they print.
package tool

import (
	"cmp"
	"strings"

	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

// environment makes the programs findable by any user, and their messages English.
const environment = `export PATH="$PATH:/usr/local/sbin:/usr/sbin:/sbin" LC_ALL=C.UTF-8 LANG=C.UTF-8 LANGUAGE=C` + "\n"

// Script returns an operation that runs shell text, which finds args as $1 and on.
func Script(text string, args ...string) *abi.Exec {
	return &abi.Exec{Script: environment + "set -- " + sdk.Quote(args...) + "\n" + text}
}

// Command returns an operation that runs a program. A missing one has status 127.
func Command(argv ...string) *abi.Exec { return Script(`exec "$@"`, argv...) }

// Query is [Command] for a program that writes nothing at all.
func Query(argv ...string) *abi.Exec { return QueryScript(`exec "$@"`, argv...) }

// QueryScript is [Script] for text that writes nothing at all.
func QueryScript(text string, args ...string) *abi.Exec {
	run := Script(text, args...)
	run.ReadOnly = true
	return run
}

// Scratch marks run as work that check mode does too, although it may write temporary
// files or a cache. See [abi.Exec].
func Scratch(run *abi.Exec) *abi.Exec {
	run.Scratch = true
	return run
}

// Intend says that run does no more than the command line words, which hold no secret. A
// plan then shows those in place of running it. See [abi.Exec].
func Intend(run *abi.Exec, words ...string) *abi.Exec {
	run.Intent = sdk.Quote(words...)
	return run
}

// Apply hands one program to [sdk.Host.Apply]. Its errors are those of [Output].
func Apply(h *sdk.Host, r *sdk.Result, what string, run *abi.Exec) error {
	if err := h.Apply(r, run); err != nil {
		return sdk.Errorf("%s: %w", what, err)
	}
	return Failure(what, run)
}

// Output runs one operation, in check mode too, and returns what it printed. A status
// other than zero is an error, which begins with what.
func Output(h *sdk.Host, what string, run *abi.Exec) (string, error) {
	if err := h.Do(run); err != nil {
		return "", sdk.Errorf("%s: %w", what, err)
	}
	return run.Stdout, Failure(what, run)
}

// Failure returns nil if a program that has run succeeded, or else its complaint.
func Failure(what string, run *abi.Exec) error {
	if run.Status == 0 {
		return nil
	}
	complaint := cmp.Or(strings.TrimSpace(run.Stderr), strings.TrimSpace(run.Stdout), sdk.Sprintf("status %d", run.Status))
	return sdk.Errorf("%s: %s", what, complaint)
}

// Report is [Failure] for an action whose failed result has the program's rc, stdout and stderr.
func Report(r *sdk.Result, what string, run *abi.Exec) error {
	if run.Status != 0 {
		r.Set("rc", run.Status)
		r.Set("stdout", run.Stdout)
		r.Set("stderr", run.Stderr)
	}
	return Failure(what, run)
}

// ApplyReported is [Apply] with the failure of [Report].
func ApplyReported(h *sdk.Host, r *sdk.Result, what string, run *abi.Exec) error {
	err := Apply(h, r, what, run)
	return cmp.Or(Report(r, what, run), err)
}

// Flag returns flags if on is true, and otherwise none.
func Flag(on bool, flags ...string) []string {
	if on {
		return flags
	}
	return nil
}

// Lines returns the lines of text that are not empty.
func Lines(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r == '\n' })
}

// Names tidies a list of packages: it splits each at commas, drops the space and
// the empty names, and refuses one that a program would take for an option.
func Names(given []string) ([]string, error) {
	var names []string
	for name := range strings.SplitSeq(strings.Join(given, ","), ",") {
		if name = strings.TrimSpace(name); strings.HasPrefix(name, "-") {
			return nil, sdk.Errorf("%q is not a package's name", name).Fix("give options as the action's arguments")
		} else if name != "" {
			names = append(names, name)
		}
	}
	return names, nil
}

// OneLine refuses a value that would start a line of its own in a file.
func OneLine(name, text string) error {
	if strings.ContainsAny(text, "\r\n") {
		return sdk.Errorf("%s must be one line", name).Fix("remove its line breaks")
	}
	return nil
}
