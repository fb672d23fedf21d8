package check

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/drover-run/drover/internal/localpath"
	"github.com/drover-run/drover/internal/problem"
)

// A Report is all that a check found, in the order of files and lines.
type Report struct {
	Findings []Finding `json:"findings"`
	Tasks    Tally     `json:"tasks"`
}

// A Tally counts tasks and handlers by how they would run.
type Tally struct {
	Native     int `json:"native"`
	Bridged    int `json:"bridged"`
	Unrunnable int `json:"unrunnable"`
	// Unfollowed are the includes, among the native, whose target only a run can tell.
	Unfollowed int `json:"unfollowed_includes"`
}

// A Severity is how much a finding matters.
type Severity string

// The severities, which sort from the worst.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
)

// A Finding is one fault.
type Finding struct {
	Severity Severity `json:"severity"`
	File     string   `json:"file,omitempty"`
	Line     int      `json:"line,omitempty"`
	Within   string   `json:"within,omitempty"` // the place in a file that has no lines
	Message  string   `json:"message"`
	Fix      string   `json:"fix,omitempty"`
}

// String gives the finding as a compiler would: "site.yml:14: error: ...".
func (f Finding) String() string { return f.problem(string(f.Severity) + ": ").Error() }

func (f Finding) pos() problem.Pos { return problem.Pos{File: f.File, Line: f.Line, Within: f.Within} }

func (f Finding) problem(prefix string) error {
	return problem.At(f.pos(), "%s%s", prefix, f.Message).Fix("%s", f.Fix)
}

// Count returns how many findings have a severity.
func (r *Report) Count(severity Severity) (n int) {
	for _, f := range r.Findings {
		if f.Severity == severity {
			n++
		}
	}
	return n
}

// findings holds each fault once, by its text, at the worst that it was seen.
type findings map[string]Finding

func (all findings) add(severity Severity, err error) {
	text := err.Error()
	if old, ok := all[text]; ok && old.Severity <= severity {
		return
	}
	var pos problem.Pos
	for inner := err; inner != nil && pos == (problem.Pos{}); inner = errors.Unwrap(inner) {
		if p, ok := inner.(*problem.Problem); ok { //nolint:errorlint // each link of the chain is looked at
			pos = p.Pos
		}
	}
	message, fix, _ := strings.Cut(strings.TrimPrefix(text, pos.String()+": "), "\n  fix: ")
	all[text] = Finding{severity, pos.File, pos.Line, pos.Within, message, fix}
}

// sorted gives files from the current folder, if they are under it.
func (all findings) sorted() []Finding {
	list := slices.AppendSeq([]Finding{}, maps.Values(all))
	slices.SortFunc(list, func(a, b Finding) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line),
			cmp.Compare(len(a.Within), len(b.Within)), cmp.Compare(a.Within, b.Within), cmp.Compare(a.Message, b.Message))
	})
	dir, _ := localpath.Current() // without it, paths stay whole
	for i, f := range list {
		if short, err := filepath.Rel(dir, f.File); err == nil && filepath.IsLocal(short) {
			list[i].File = short
		}
	}
	return list
}

// ExitCode is 4 if there is an error among the findings, and otherwise 0.
func (r *Report) ExitCode() int {
	if r.Count(Error) > 0 {
		return problem.ExitUnparsable
	}
	return 0
}

// maxListed is how many findings are given one by one.
const maxListed = 200

// groups puts each finding in a group of its own or, if there are many, with the others of its cause.
func (r *Report) groups() (groups [][]Finding) {
	if len(r.Findings) <= maxListed {
		return slices.Collect(slices.Chunk(r.Findings, 1))
	}
	index := map[Finding]int{}
	for _, f := range r.Findings {
		message, _, _ := strings.Cut(f.Message, "\n") // the rest quotes the place
		cause := Finding{Severity: f.Severity, Message: message, Fix: f.Fix}
		if _, seen := index[cause]; !seen {
			index[cause], groups = len(groups), append(groups, nil)
		}
		groups[index[cause]] = append(groups[index[cause]], f)
	}
	return groups
}

// places names the first few.
func places(findings []Finding) string {
	const few = 3
	var names []string
	for _, f := range findings[:min(few, len(findings))] {
		names = append(names, f.pos().String())
	}
	if len(findings) > few {
		names = append(names, "...")
	}
	return strings.Join(names, ", ")
}

// String gives each finding, and then the counts.
func (r *Report) String() string {
	var text strings.Builder
	for _, group := range r.groups() {
		fmt.Fprintln(&text, group[0])
		if others := group[1:]; len(others) > 0 {
			fmt.Fprintf(&text, "  also at %d more: %s\n", len(others), places(others))
		}
	}
	if len(r.Findings) > 0 {
		text.WriteByte('\n')
	}
	fmt.Fprintf(&text, "errors: %d, warnings: %d, includes not followed: %d\n", r.Count(Error), r.Count(Warning), r.Tasks.Unfollowed)
	fmt.Fprintf(&text, "tasks: %d native, %d bridged, %d cannot run", r.Tasks.Native, r.Tasks.Bridged, r.Tasks.Unrunnable)
	return text.String()
}
