package unarchive

import (
	"strings"
	"time"

	"github.com/drover-run/drover/plugins/internal/files"
	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

// A stage is an archive that has been unpacked for a trial.
type stage struct {
	*program
	dest  string // without links
	root  bool   // owners are the archive's
	began time.Time
	top   abi.Entry
	list  abi.List
	names []string        // as the program prints them
	named map[string]bool // the directories that the archive holds, and not only implies
	tops  map[string]bool // the first name of each member's path
}

// A member is one path of an archive, and what the destination has there.
type member struct {
	abi.Entry
	old files.Node
}

// dated reports whether the archive gave m its time.
func (s *stage) dated(m abi.Entry) bool {
	return m.Modified.Before(s.began) || m.Modified.After(m.Changed)
}

// holds reports whether the archive has m itself. A directory that it only implies has
// the time of its making, and no attributes to insist on.
func (s *stage) holds(m abi.Entry) bool {
	return m.Kind != abi.Directory || s.named[m.Path] || s.dated(m)
}

// readNames takes in the program's list of members.
func (s *stage) readNames(text string) {
	s.named, s.tops = map[string]bool{}, map[string]bool{}
	for line := range strings.Lines(text) {
		name := s.strip(strings.TrimPrefix(strings.TrimSuffix(line, "\n"), "/"))
		s.names = append(s.names, name)
		top, _, _ := strings.Cut(name, "/")
		if top == "." {
			name, top = strings.TrimPrefix(name[1:], "/"), ""
		}
		if s.tops[top] = true; name == "" || strings.HasSuffix(name, "/") {
			s.named[strings.TrimSuffix(name, "/")] = true
		}
	}
}

// prepare makes dir the stage for archive, still empty.
func (u *unarchive) prepare(h *sdk.Host, archive, dir string) (*stage, error) {
	source, mark := abi.Stat{Path: archive, Follow: true}, abi.Stat{Path: dir}
	survey := abi.Exec{ReadOnly: true, Script: "od -An -tx1 -N4 <" + sdk.Quote(archive) + `; echo "|$(id -u)|$(tar --version | grep -c '(GNU tar)')|"; cd -P ` +
		sdk.Quote(files.Operand(u.dest)) + ` && printf %s "$PWD"`}
	if err := h.Do(&abi.Mkdir{Path: dir, Scratch: true}, &mark, &source, &survey); err != nil {
		return nil, err
	}
	answers := strings.SplitN(survey.Stdout, "|", 4)
	switch e := source.Entry; {
	case e.Kind == abi.Absent:
		return nil, sdk.Errorf("Source '%s' does not exist", u.src.Name)
	case e.Access&4 == 0 || e.Kind != abi.File:
		return nil, sdk.Errorf("Source '%s' not readable", u.src.Name)
	case e.Size == 0:
		return nil, sdk.Errorf("Invalid archive '%s', the file is 0 bytes", u.src.Name)
	case survey.Status != 0 || len(answers) != 4:
		return nil, sdk.Errorf("cannot enter %s: %s", u.dest, strings.TrimSpace(survey.Stderr))
	}
	p, err := u.choose(files.Operand(archive), strings.Join(strings.Fields(answers[0]), ""), answers[2] == "1")
	if err != nil {
		return nil, err
	}
	return &stage{program: p, dest: strings.TrimPrefix(answers[3], "\n"), root: answers[1] == "0", began: mark.Entry.Modified,
		list: abi.List{Path: dir, Checksum: "sha1", Paged: true}}, nil
}

// try unpacks the archive onto its stage.
func (u *unarchive) try(h *sdk.Host, st *stage) error {
	run, top := abi.Exec{Scratch: true, Script: st.trial(st.list.Path)}, abi.Stat{Path: st.list.Path}
	if err := files.Do(h, &run, &top, &st.list); err != nil {
		return sdk.Errorf("failed to unpack %s to %s: %v", u.src.Name, u.dest, err).
			Fix("check that it is a whole tar or zip archive, and that the target has the program for its compression")
	}
	st.top, st.top.Path = top.Entry, ""
	switch st.readNames(run.Stdout); {
	case len(st.names) == 0: // GNU tar takes a short file that is no archive for an empty one
		return sdk.Errorf("Failed to find handler for \"%s\": found no files in archive", u.src.Name).
			Fix("check that it is a tar or zip archive, not a single compressed file, and that exclude leaves something")
	case len(st.names) > mostMembers:
		return sdk.Errorf("%s has more than %d members, which is the limit", u.src.Name, mostMembers).Fix("unpack it in parts with include, or with the command action")
	}
	return nil
}

// mostMembers keeps a task within its operations, of which a member takes two at most.
const mostMembers = 400_000

// observe finds what the destination has at each entry's path.
func (u *unarchive) observe(h *sdk.Host, dest string, entries []abi.Entry) ([]member, error) {
	members := make([]member, len(entries))
	var probes []*files.Probe
	var order []int
	for _, directories := range []bool{true, false} {
		var paths []string
		for i, e := range entries {
			if (e.Kind == abi.Directory) == directories {
				paths, order = append(paths, files.Join(dest, e.Path)), append(order, i)
			}
		}
		probes = append(probes, u.Probes(directories, paths...)...)
	}
	for _, p := range probes {
		if !p.Follow {
			p.Checksum = "sha1"
		}
	}
	err := h.Do(files.Ops(probes...)...)
	for i, p := range probes {
		members[order[i]] = member{entries[order[i]], p.Node()}
	}
	return members, err
}
