package edit

import (
	"slices"
	"strings"

	"github.com/drover-run/drover/plugins/internal/files"
	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

type lineInFile struct {
	textFile
	state, after, before     string
	line, pattern, substring sdk.Optional[string]
	backrefs, create, first  bool
}

func (l *lineInFile) Declare(s *sdk.Spec) {
	s.Doc("Makes sure that a line is in a file, or is not. An edit turns the file's line ends into newlines.")
	l.declare(s)
	s.String(&l.state, "state", "Whether the line must be there.").Default("present").Choices("absent", "present")
	sdk.Opt(s.String, &l.line, "line", "The line.").Aliases("value")
	sdk.Opt(s.String, &l.pattern, "regexp", "A Python pattern. The last line that matches is replaced; for absent, all that match are removed.").Aliases("regex")
	sdk.Opt(s.String, &l.substring, "search_string", "Like regexp, but plain text.")
	s.Bool(&l.backrefs, "backrefs", `Expand \1 and the like in line. If regexp matches nothing, the file stays as it is.`)
	s.String(&l.after, "insertafter", "A new line goes after the last that matches this pattern, or else at the end. EOF and BOF name the file's ends.")
	s.String(&l.before, "insertbefore", "A new line goes before the last that matches this pattern, or else at the end. BOF names the file's start.")
	s.Bool(&l.first, "firstmatch", "Take the first match of each pattern, not the last.")
	s.Bool(&l.create, "create", "Make the file, and its directories, if it is missing.")
	s.Exclusive("insertbefore", "insertafter")
	s.Exclusive("regexp", "search_string")
	s.Exclusive("backrefs", "search_string")
	s.Returns("backup", "The old file's copy, or empty.")
	s.Returns("found", "For absent, how many lines were removed.")
}

// matchesAll is worded as in Ansible, for playbooks that look for it.
const matchesAll = " is an empty string, which will match every line in the file. " +
	"This may have unintended consequences, such as replacing the last line in the file rather than appending."

func (l *lineInFile) Run(h *sdk.Host, r *sdk.Result) error {
	switch present := l.state == "present"; {
	case present && l.backrefs && !l.pattern.Set:
		return sdk.Errorf("regexp is required with backrefs=true")
	case present && !l.line.Set:
		return sdk.Errorf("line is required with state=present")
	case !l.line.Set && !l.pattern.Set && !l.substring.Set:
		return sdk.Errorf("one of line, search_string, or regexp is required with state=absent")
	case l.pattern.Set && l.pattern.Value == "":
		r.Warn("The regular expression" + matchesAll + " If this is desired, use '^' to match every line in the file and avoid this warning.")
	case l.substring.Set && l.substring.Value == "":
		r.Warn("The search string" + matchesAll)
	}
	l.Parents = &files.Attrs{}
	found := 0
	done, err := l.edit(h, r, func(old files.Text) (text, msg string, err error) {
		all := lines(old.Data)
		switch {
		case l.state == "absent":
			before := len(all)
			all, err = l.remove(all)
			if found = before - len(all); found > 0 {
				msg = sdk.Sprintf("%d line(s) removed", found)
			}
		case !old.Exists && !l.create:
			err = l.missing("Destination", createRemedy)
		default:
			all, msg, err = l.ensure(all)
		}
		return strings.Join(all, ""), msg, err
	})
	switch {
	case err != nil:
		return err
	case l.state == "absent" && done.Entry.Kind == abi.Absent:
		r.Set("msg", "file not present")
		return nil
	case l.state == "absent":
		r.Set("found", found)
	}
	r.Set("backup", done.Backup)
	r.Set("diff", l.diffs(h, done))
	return nil
}

// matches returns the lines that regexp or search_string selects.
func (l *lineInFile) matches(lines []string) ([]abi.Match, error) {
	if l.pattern.Set {
		search := abi.Search{Pattern: l.pattern.Value, Texts: lines}
		if l.backrefs && l.state == "present" {
			search.Template = l.line.Value
		}
		err := sdk.Help(&search)
		return search.Matches, err
	}
	var matches []abi.Match
	for i, line := range lines {
		if l.substring.Set && strings.Contains(line, l.substring.Value) {
			matches = append(matches, abi.Match{Index: i})
		}
	}
	return matches, nil
}

func (l *lineInFile) is(line string) bool { return strings.TrimSuffix(line, "\n") == l.line.Value }

func (l *lineInFile) pick(matches []abi.Match) abi.Match {
	if l.first {
		return matches[0]
	}
	return matches[len(matches)-1]
}

func (l *lineInFile) remove(lines []string) ([]string, error) {
	if !l.pattern.Set && !l.substring.Set {
		return slices.DeleteFunc(lines, l.is), nil
	}
	matches, err := l.matches(lines)
	for _, m := range matches {
		lines[m.Index] = ""
	}
	return slices.DeleteFunc(lines, func(line string) bool { return line == "" }), err
}

func (l *lineInFile) ensure(lines []string) (result []string, msg string, err error) {
	replace := func(i int, line string) (msg string) {
		if line = terminated(line); lines[i] == line {
			return ""
		}
		lines[i] = line
		return "line replaced"
	}
	switch matches, err := l.matches(lines); {
	case err != nil:
		return nil, "", err
	case len(matches) > 0 && l.backrefs:
		return lines, replace(l.pick(matches).Index, l.pick(matches).Expanded), nil
	case len(matches) > 0:
		return lines, replace(l.pick(matches).Index, l.line.Value), nil
	}
	at, anchored, err := l.position(lines)
	if err != nil {
		return nil, "", err
	}
	// With firstmatch, the line counts as present only up to where it would go.
	searched := lines
	if anchored && l.first {
		searched = lines[:min(at+1, len(lines))]
	}
	for i, line := range slices.Backward(searched) {
		if l.is(line) {
			return lines, replace(i, l.line.Value), nil
		}
	}
	if l.backrefs {
		return lines, "", nil
	}
	return insert(lines, at, l.line.Value+"\n"), "line added", nil
}

// position returns where a new line goes, and whether a pattern put it there.
func (l *lineInFile) position(lines []string) (at int, anchored bool, err error) {
	anchor := l.after + l.before
	switch {
	case anchor == "BOF":
		return 0, false, nil
	case anchor == "" || l.after == "EOF":
		return len(lines), false, nil
	}
	matches, err := sdk.Search(anchor, lines...)
	switch {
	case len(matches) == 0:
		return len(lines), false, err
	case l.after != "":
		return l.pick(matches).Index + 1, true, nil
	}
	return l.pick(matches).Index, true, nil
}
