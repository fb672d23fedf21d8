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

// This file spares the trial where GNU tar can compare the archive with the destination
// as it stands. It can only prove that nothing would change. Any doubt leads to the trial.

// A listed is a member as tar lists it, or a directory that the archive only implies.
type listed struct {
	path  string // "." for the destination itself
	kind  byte   // the first letter of ls -l, h for a hard link, or one of those below
	owner string // USER/GROUP, each by name or number
}

const (
	implied    = 'i' // a directory with no attributes to insist on
	impliedTop = 't' // one that gets the task's
)

// settled reports whether dest is sure to be as unpacking would leave it. If so, st has its names.
func (u *unarchive) settled(h *sdk.Host, st *stage) bool {
	if !st.comparable() || u.Flags != "" || u.Label != (files.Label{}) {
		return false
	}
	compare := abi.Exec{Scratch: true, Script: u.comparison(st)}
	if h.Do(&compare) != nil {
		return false
	}
	names, members, ok := readListing(compare.Stdout, u.Any())
	if !ok {
		return false
	}
	samples, ok := u.sample(h, st.dest, members)
	if !ok {
		return false
	}
	paths := make([]string, len(samples))
	for i, m := range samples {
		paths[i] = files.Join(st.dest, m.path)
	}
	probes := u.Probes(false, paths...)
	if h.Do(files.Ops(probes...)...) != nil {
		return false
	}
	found := make([]files.Node, len(probes))
	for i, p := range probes {
		found[i] = p.Node()
	}
	if !u.agree(samples, found, st.root) {
		return false
	}
	st.names = names
	return true
}

// comparable reports whether each option means to a comparison what it means to unpacking.
func (p *program) comparable() bool {
	return p.gnu && !p.zip && !slices.ContainsFunc(p.options, func(option string) bool {
		rest := strings.TrimLeft(strings.TrimPrefix(option, "--strip-components"), "=0123456789")
		return rest != "" && !slices.Contains([]string{"-z", "-j", "-J"}, option)
	})
}

// comparison returns a script that lists the members, and stops after the first
// complaint of tar's that the task does not excuse.
func (u *unarchive) comparison(st *stage) string {
	tar := st.command(st.dest, []string{"-vv", "--quoting-style=c", "--show-transformed-names"}, nil)
	tar[1] = "-d"
	sed := []string{"sed", "-e", `/^[^"]*tar: "": Warning: Cannot stat: /d`} // a directory whose whole name is stripped
	excuse := func(what string, excused bool) {
		if excused {
			sed = append(sed, "-e", `/^".*": `+what+" differs$/d")
		}
	}
	excuse("Uid", !st.root || u.Owner != "")
	excuse("Gid", !st.root || u.Group != "")
	excuse("Mode", u.Mode != "")
	sed = append(sed, "-e", `/^[-dlh][-r][-w]/!q`)
	return `export LC_ALL=C; [ -z "$TAR_OPTIONS" ] && { ` + sdk.Quote(tar...) + `; echo "ended $?"; } 2>&1 | ` + sdk.Quote(sed...)
}

// readListing takes in the comparison's output, if that is whole and plain. With
// attributes to set, a set-id bit is not plain: see [files.Attrs.KeptMode].
func readListing(text string, attributes bool) (names []string, members []listed, ok bool) {
	text, status, _ := strings.Cut(text, "\nended ")
	if status != "0\n" && status != "1\n" || strings.Count(text, "\n") >= mostMembers {
		return nil, nil, false
	}
	named, above := map[string]bool{}, map[string]bool{}
	for line := range strings.SplitSeq(text, "\n") { // -rw-r--r-- root/root 2 2027-01-02 17:54 "top/f"
		mode, rest, _ := strings.Cut(line, " ")
		owner, rest, _ := strings.Cut(rest, " ")
		rest = rest[max(0, strings.IndexByte(rest, '"')):]
		quoted, _ := strconv.QuotedPrefix(rest)
		name, err := strconv.Unquote(quoted)
		if err != nil || len(mode) != 10 || strings.Contains(name, "\n") || attributes && mode[0] != 'd' && strings.ContainsAny(mode, "sS") {
			return nil, nil, false
		}
		m := listed{path: strings.TrimPrefix(name, "./"), kind: mode[0], owner: owner}
		if name == "" {
			m = listed{path: ".", kind: impliedTop}
		} else if name != m.path {
			above["."] = true
		}
		if strings.HasPrefix(rest[len(quoted):], "/") && name != "" {
			name += "/"
		}
		names, members = append(names, name), append(members, m)
		if m.kind == 'd' {
			named[m.path] = true
		}
		for dir := m.path; strings.Contains(dir, "/"); above[dir] = true {
			dir = dir[:strings.LastIndexByte(dir, '/')]
		}
	}
	for dir := range above {
		switch {
		case named[dir]:
		case strings.Contains(dir, "/"):
			members = append(members, listed{path: dir, kind: implied})
		default:
			members = append(members, listed{path: dir, kind: impliedTop})
		}
	}
	return names, members, true
}

// sample returns one of each set of members that have the same kind and owner in the
// archive, and the same kind, mode and owner in dest. Most archives have a handful.
func (u *unarchive) sample(h *sdk.Host, dest string, members []listed) (samples []listed, ok bool) {
	if !u.Any() { // then tar has said all there is to say of files
		owners := map[string]bool{}
		members = slices.DeleteFunc(members, func(m listed) bool {
			again := m.kind == '-' && owners[m.owner]
			owners[m.owner] = owners[m.owner] || m.kind == '-'
			return again
		})
	}
	var paths strings.Builder
	for _, m := range members {
		paths.WriteString("./" + m.path + "\x00")
	}
	stat := abi.Exec{Utility: true, Scratch: true, Dir: dest, Argv: []string{"xargs", "-0", "stat", "-c", "%f:%u:%g"}, Stdin: &abi.Content{Data: paths.String()}}
	if files.Do(h, &stat) != nil {
		return nil, false
	}
	lines := strings.Fields(stat.Stdout)
	if len(lines) != len(members) {
		return nil, false
	}
	seen := map[listed]bool{}
	for i, m := range members {
		if set := (listed{lines[i], m.kind, m.owner}); !seen[set] {
			seen[set], samples = true, append(samples, m)
		}
	}
	return samples, true
}

// agree checks what tar does not: the task's attributes, the directories that are only
// implied, and the owners of all but files.
func (u *unarchive) agree(samples []listed, found []files.Node, root bool) bool {
	// Tar goes by the number where the target lacks the name, but lists only the name. A
	// file that it has found right shows what a name comes to.
	models := map[string]files.Node{}
	for i, m := range samples {
		if m.kind == '-' {
			models[m.owner] = found[i]
		}
	}
	for i, m := range samples {
		n := found[i]
		if change, err := u.Plan(n); m.kind != implied && (err != nil || change.Needed()) {
			return false
		}
		if m.kind == implied || m.kind == impliedTop {
			if n.Kind != abi.Directory {
				return false
			}
			continue
		}
		user, group, _ := strings.Cut(m.owner, "/")
		if model, ok := models[m.owner]; ok {
			user, group = strconv.Itoa(model.UID), strconv.Itoa(model.GID)
		}
		owners := files.Attrs{Owner: cmp.Or(u.Owner, user), Group: cmp.Or(u.Group, group)}
		if change, _ := owners.Plan(n); root && change.Needed() { // only a mode can be in error
			return false
		}
	}
	return true
}
