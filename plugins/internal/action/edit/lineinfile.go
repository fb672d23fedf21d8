package edit

import (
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
		switch {
		case l.state == "absent":
			if text, found, err = l.remove(old.Data); found > 0 {
				msg = sdk.Sprintf("%d line(s) removed", found)
			}
			return text, msg, err
		case !old.Exists && !l.create:
			return "", "", l.missing("Destination", createRemedy)
		}
		return l.ensure(old.Data)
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

// selector finds the lines that regexp or search_string selects, or without either the line itself.
func (l *lineInFile) selector() scanner {
	switch {
	case l.pattern.Set && l.backrefs && l.state == "present":
		return scanner{strings.Lines, searching(l.pattern.Value, l.line.Value)}
	case l.pattern.Set:
		return scanner{strings.Lines, searching(l.pattern.Value, "")}
	case l.substring.Set:
		return scanner{strings.Lines, where(func(line string) bool { return strings.Contains(line, l.substring.Value) })}
	}
	return l.itself()
}

func (l *lineInFile) itself() scanner {
	return scanner{strings.Lines, where(func(line string) bool { return strings.TrimSuffix(line, "\n") == l.line.Value })}
}

// remove returns text without the selected lines, unless there are none.
func (l *lineInFile) remove(text string) (rest string, found int, err error) {
	var kept strings.Builder
	copied := 0
	err = l.selector().each(text, false, func(line span) bool {
		kept.Grow(len(text) - copied - (line.to - line.from))
		kept.WriteString(text[copied:line.from])
		copied = line.to
		found++
		return true
	})
	if found == 0 || err != nil {
		return "", 0, err
	}
	kept.WriteString(text[copied:])
	return kept.String(), found, nil
}

func (l *lineInFile) ensure(text string) (result, msg string, err error) {
	if l.pattern.Set || l.substring.Set {
		switch old, err := l.selector().find(text, l.first); {
		case err != nil:
			return "", "", err
		case old != nil && l.backrefs:
			return replaceLine(text, *old, old.expanded)
		case old != nil:
			return replaceLine(text, *old, l.line.Value)
		}
	}
	at, anchored, err := l.position(text)
	if err != nil {
		return "", "", err
	}
	// With firstmatch, the line counts as present only up to where it would go.
	searched := text
	if next := strings.IndexByte(text[at:], '\n'); anchored && l.first && next >= 0 {
		searched = text[:at+next+1]
	}
	switch old, _ := l.itself().find(searched, false); {
	case old != nil:
		return replaceLine(text, *old, l.line.Value)
	case l.backrefs:
		return text, "", nil
	}
	return text[:at] + missingEnd(text[:at]) + l.line.Value + "\n" + text[at:], "line added", nil
}

func replaceLine(text string, old span, line string) (result, msg string, err error) {
	if line = terminated(line); text[old.from:old.to] == line {
		return text, "", nil
	}
	return text[:old.from] + line + text[old.to:], "line replaced", nil
}

// position returns the offset at which a new line goes, and whether a pattern put it there.
func (l *lineInFile) position(text string) (at int, anchored bool, err error) {
	anchor := l.after + l.before
	switch {
	case anchor == "BOF":
		return 0, false, nil
	case anchor == "" || l.after == "EOF":
		return len(text), false, nil
	}
	switch line, err := (scanner{strings.Lines, searching(anchor, "")}).find(text, l.first); {
	case line == nil:
		return len(text), false, err
	case l.after != "":
		return line.to, true, nil
	default:
		return line.from, true, nil
	}
}
