package helper

import (
	"context"
	"strings"

	"github.com/drover-run/drover/internal/pyregexp"
	"github.com/drover-run/drover/sdk/abi"
)

func init() {
	register(search)
	register(replace)
}

func search(ctx context.Context, op *abi.Search) error {
	re, err := pyregexp.Compile(op.Pattern, 0)
	if err != nil {
		return err
	}
	names, size := groupNames(op.Pattern, re), 0
	for i, text := range op.Texts {
		if err := ctx.Err(); err != nil {
			return err
		}
		found, err := find(re, op, text)
		if err != nil {
			return err
		}
		for _, m := range found {
			var match abi.Match
			copied := 0
			if op.Spans {
				match = locate(re, m, names)
			} else {
				match = describe(re, m, names)
				copied = match.End - match.Start
			}
			if op.Template != "" {
				if match.Expanded, err = m.Expand(op.Template); err != nil {
					return err
				}
			}
			// Each group can repeat the whole match.
			if size += len(match.Expanded) + (re.Groups()+1+len(names))*(copied+32); size > abi.MaxBytes {
				op.Matches = nil
				return errTooLarge
			}
			match.Index = i
			op.Matches = append(op.Matches, match)
		}
	}
	return nil
}

func find(re *pyregexp.Regexp, op *abi.Search, text string) ([]*pyregexp.Match, error) {
	first := re.Search
	switch {
	case op.Anchored:
		first = re.Match
	case op.All:
		return re.FindAll(text)
	}
	m, err := first(text)
	if m == nil {
		return nil, err
	}
	return []*pyregexp.Match{m}, nil
}

func describe(re *pyregexp.Regexp, m *pyregexp.Match, names []string) abi.Match {
	match := abi.Match{Groups: make([]string, re.Groups()+1)}
	match.Start, match.End = m.Span(0)
	for group := range match.Groups {
		match.Groups[group], _ = m.Group(group)
	}
	for _, name := range names {
		group, _ := re.GroupNumber(name)
		if text, took := m.Group(group); took {
			match.Named.Set(name, text)
		} else {
			match.Named.Set(name, nil)
		}
	}
	return match
}

func locate(re *pyregexp.Regexp, m *pyregexp.Match, names []string) (match abi.Match) {
	match.Start, match.End = m.Span(0)
	for _, name := range names {
		group, _ := re.GroupNumber(name)
		if start, end := m.Span(group); start >= 0 {
			match.Named.Set(name, []any{start, end})
		} else {
			match.Named.Set(name, nil)
		}
	}
	return match
}

// groupNames takes what looks like a name in pattern, and lets re confirm it.
func groupNames(pattern string, re *pyregexp.Regexp) (names []string) {
	for _, after := range strings.Split(pattern, "(?P<")[1:] {
		name, _, _ := strings.Cut(after, ">")
		if _, ok := re.GroupNumber(name); ok {
			names = append(names, name)
		}
	}
	return names
}

func replace(_ context.Context, op *abi.Replace) error {
	re, err := pyregexp.Compile(op.Pattern, 0)
	if err == nil {
		op.Replaced, op.Count, err = re.Replace(op.Text, op.Template, op.Limit)
	}
	return err
}
