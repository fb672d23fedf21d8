package unarchive

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/drover-run/drover/plugins/internal/files"
	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

// A plan turns a destination into what a stage holds.
type plan struct {
	before  []abi.Op // lets the moves happen
	moves   []string // members; a directory takes along what it holds
	after   []abi.Op // attributes, the deepest first
	changed []string
}

func (u *unarchive) plan(st *stage) (*plan, error) {
	p, moved := &plan{}, map[string]bool{}
	var after [][]abi.Op
	for _, m := range st.members {
		path := files.Join(st.dest, m.Path)
		move, leave := moved[files.Dir(m.Path)], false
		if !move {
			var err error
			if move, leave, err = u.decide(st, m); err != nil {
				return nil, err
			}
			if move {
				p.move(m, path)
			}
		}
		if leave {
			continue
		}
		change, err := u.attributes(st, m, path, move)
		if err != nil {
			return nil, err
		}
		if m.Kind == abi.Directory && m.Mode&0o700 != 0o700 {
			// Only root can take anything out of a directory that is shut.
			p.before = append(p.before, &abi.Change{Path: files.Join(st.dir, m.Path), Attrs: abi.Attrs{Mode: new(m.Mode | 0o700)}})
			if move {
				change.Attrs.Mode = cmp.Or(change.Attrs.Mode, &m.Mode)
			}
		}
		moved[m.Path], after = move, append(after, change.Ops())
		if move || change.Needed() {
			p.changed = append(p.changed, cmp.Or(m.Path, "."))
		}
	}
	slices.Reverse(after)
	p.after = slices.Concat(after...)
	return p, nil
}

func (p *plan) move(m member, path string) {
	// A rename replaces a file, but enters a link to a directory.
	if m.old.LinkTarget != "" || m.old.Exists() && m.Kind == abi.Directory {
		p.before = append(p.before, &abi.Remove{Path: path})
	}
	p.moves = append(p.moves, m.Path)
}

// decide says whether m replaces what the destination has, or leaves it wholly alone.
func (u *unarchive) decide(st *stage, m member) (move, leave bool, err error) {
	old := m.old
	switch {
	case m.Kind == abi.Directory && old.Kind == abi.Directory:
		if old.LinkTarget != "" && !strings.HasPrefix(old.Path+"/", files.Join(st.dest, "")) {
			return false, false, sdk.Errorf("the archive would write outside %s: %s is a link to %s", u.dest, m.Path, old.Path).
				Fix("remove the link, or unpack into a directory that holds both")
		}
		// Of the directories that an archive only implies, those at its top take the task's attributes.
		return false, !st.dated(m) && (m.Path == "" && !st.topless || strings.Contains(m.Path, "/")), nil
	case !old.Exists():
		return true, false, nil
	case u.keepOld, u.keepNewer && !old.Modified.Before(m.Modified):
		if m.Kind != abi.Directory {
			return false, true, nil
		}
	case old.Kind == abi.Directory:
		return false, false, sdk.Errorf("%s is a directory, but the archive has a %s of that name", old.Path, m.Kind).Fix("remove the directory")
	}
	same := old.Kind == m.Kind && old.Checksum == m.Checksum && old.LinkTarget == m.LinkTarget
	return !same || m.Kind == abi.File && st.dated(m) && old.Modified.Unix() != m.Modified.Unix(), false, nil
}

// attributes plans m's attributes at path: the task's, and else the archive's.
func (u *unarchive) attributes(st *stage, m member, path string, moved bool) (files.Change, error) {
	n, want := m.old, u.Attrs
	if moved {
		n.Entry, n.Flags, n.Label = m.Entry, "", files.Label{}
		n.Path = path
		return want.Plan(n)
	}
	if m.Kind == abi.Directory && (u.keepDirs || u.keepOld || !st.dated(m)) {
		return want.Plan(n)
	}
	if st.root && (m.Kind != abi.Directory || !u.keepOwners) {
		want.Owner, want.Group = cmp.Or(want.Owner, strconv.Itoa(m.UID)), cmp.Or(want.Group, strconv.Itoa(m.GID))
	}
	kept := u.KeptMode(m.Entry)
	mode, err := files.ApplyMode(cmp.Or(want.Mode, files.Octal(kept)), kept, n.Umask, m.Kind == abi.Directory)
	if err != nil {
		return files.Change{}, err
	}
	want.Mode = files.Octal(mode)
	return want.Plan(n)
}

// script makes the moves, with one mv for many members of a directory.
func (p *plan) script(st *stage) string {
	const mostWords = 200
	var script strings.Builder
	script.WriteString("set -e; cd " + sdk.Quote(st.dir) + "\n")
	slices.SortStableFunc(p.moves, func(a, b string) int { return strings.Compare(files.Dir(a), files.Dir(b)) })
	for rest := p.moves; len(rest) > 0; {
		dir := files.Dir(rest[0])
		script.WriteString("mv -f")
		for n := 0; n < mostWords && len(rest) > 0 && files.Dir(rest[0]) == dir; n, rest = n+1, rest[1:] {
			script.WriteString(" " + sdk.Quote("./"+rest[0]))
		}
		script.WriteString(" " + sdk.Quote(files.Join(st.dest, dir)+"/") + " </dev/null\n")
	}
	return script.String()
}
