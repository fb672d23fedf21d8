package grant

import (
	"cmp"
	"slices"
	"unicode/utf8"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/sdk/abi"
)

// Needs returns what one of a module's plugins asks for.
func Needs(m *abi.Manifest, d *abi.Declaration) abi.Grants { return *cmp.Or(d.Needs, &m.Needs) }

// Asks returns all that a module asks for. Its plugins share their grants, so it has
// paths and commands only if no action asks for the whole target.
func Asks(m *abi.Manifest) abi.Grants {
	all := everything(m)
	if slices.ContainsFunc(m.Plugins, func(d abi.Declaration) bool { return d.Kind == abi.Action && Whole(Needs(m, &d)) }) {
		all.Paths, all.Commands = nil, nil
	}
	return all
}

func everything(m *abi.Manifest) abi.Grants {
	all := m.Needs
	for i := range m.Plugins {
		all = union(all, Needs(m, &m.Plugins[i]))
	}
	return all
}

// Whole reports whether grants reach a target, with no paths or commands to confine them.
func Whole(g abi.Grants) bool {
	return !g.Confined() && slices.ContainsFunc(g.Target, func(right string) bool { return right != "become" })
}

// CheckRequest says why what a module asks for could never be written in a table.
func CheckRequest(m *abi.Manifest) error {
	all := everything(m)
	if slices.ContainsFunc(Lines(all), func(line string) bool { return !utf8.ValidString(line) }) {
		return problem.New("it asks for a grant that is not UTF-8 text")
	}
	for _, key := range keysOf(&abi.Grants{Paths: all.Paths, Commands: all.Commands}) {
		if err := key.check(); err != nil {
			return err
		}
	}
	return nil
}

// Missing returns what a module asks for and its table lacks. Adding that never lifts a
// limit which the table has.
func Missing(m *abi.Manifest, granted abi.Grants) abi.Grants {
	if granted.Confined() {
		return Lacking(everything(m), granted)
	}
	return Lacking(Asks(m), granted)
}

// Lacking returns the items of needs that those of granted do not cover.
func Lacking(needs, granted abi.Grants) abi.Grants {
	have := keysOf(&granted)
	for i, key := range keysOf(&needs) {
		key.subtract(have[i])
	}
	return needs
}

// Beyond returns the items of now that would allow more than before does.
func Beyond(now, before abi.Grants) abi.Grants {
	more := Lacking(now, before)
	if Whole(before) && more.Target == nil {
		more.Paths, more.Commands = nil, nil // they are less than it had
	}
	return more
}

// Grown returns the lines that say what a request has beyond an earlier one.
func Grown(now, before abi.Grants) []string {
	lines := Lines(Beyond(now, before))
	switch {
	case before.Confined() && Whole(now):
		lines = append(lines, "the whole target, no longer only some paths and commands")
	case before.Paths != nil && now.Paths == nil && slices.Contains(now.Target, "read"):
		lines = append(lines, "reading any file, no longer only some paths")
	}
	return lines
}

func union(a, b abi.Grants) abi.Grants {
	more := keysOf(&b)
	for i, key := range keysOf(&a) {
		key.add(more[i])
	}
	return a
}
