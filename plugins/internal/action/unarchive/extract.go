package unarchive

import (
	"slices"
	"strings"
	"time"

	"github.com/drover-run/drover/plugins/internal/files"
	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

// A stage is an archive that has been unpacked beside its destination.
type stage struct {
	dir     string
	dest    string // without links
	root    bool   // owners are the archive's
	topless bool   // --strip-components took the whole name of a directory, so dest stands for it
	began   time.Time
	members []member // each directory before what it holds; the first is the stage itself
}

// A member is one path of an archive, and what the destination has there.
type member struct {
	abi.Entry
	old files.Node
}

// dated reports whether the archive gave m its time. A directory that the archive
// only implies has the time of its making, and no attributes to insist on.
func (s *stage) dated(m member) bool {
	return m.Modified.Before(s.began) || m.Modified.After(m.Changed)
}

func (u *unarchive) extract(h *sdk.Host, r *sdk.Result, archive, dir string) (*stage, error) {
	source, magic := abi.Stat{Path: archive, Follow: true}, abi.Exec{Script: "od -An -tx1 -N4 <" + sdk.Quote(archive)}
	mark := abi.Stat{Path: dir}
	if err := h.Do(&abi.Mkdir{Path: dir}, &mark, &source, &magic); err != nil {
		return nil, err
	}
	switch e := source.Entry; {
	case e.Kind == abi.Absent:
		return nil, sdk.Errorf("Source '%s' does not exist", u.src.Name)
	case e.Access&4 == 0 || e.Kind != abi.File:
		return nil, sdk.Errorf("Source '%s' not readable", u.src.Name)
	case e.Size == 0:
		return nil, sdk.Errorf("Invalid archive '%s', the file is 0 bytes", u.src.Name)
	}
	handler, commands := "TgzArchive", u.tar
	// Not every busybox tells the compression by itself.
	switch start := strings.Join(strings.Fields(magic.Stdout), ""); {
	// A zip archive may follow the script or the ELF program that launches it.
	case start == "504b0304", start == "504b0506", strings.HasPrefix(start, "2321"), start == "7f454c46":
		handler, commands = "ZipArchive", u.unzip
	case slices.ContainsFunc(u.options, func(o string) bool { return strings.HasPrefix(o, "-I") || strings.HasPrefix(o, "--use-comp") }):
	case strings.HasPrefix(start, "1f8b"):
		u.options = append(u.options, "-z")
	case strings.HasPrefix(start, "425a683"):
		u.options = append(u.options, "-j")
	case start == "fd377a58":
		u.options = append(u.options, "-J")
	}
	unpack, list, err := commands(files.Operand(archive), dir)
	if err != nil {
		return nil, err
	}
	r.Set("handler", handler)
	run, names := abi.Exec{Script: unpack}, abi.Exec{Script: list}
	who := abi.Exec{Script: "id -u && cd -P " + sdk.Quote(files.Operand(u.dest)) + ` && printf %s "$PWD"`}
	top, below := abi.Stat{Path: dir}, abi.List{Path: dir, Checksum: "sha1"}
	ops := []abi.Op{&run, &who, &top, &below}
	if u.list || u.Any() && slices.ContainsFunc(u.options, func(o string) bool { return strings.HasPrefix(o, "--strip") }) {
		ops = append(ops, &names)
	}
	err = files.Apply(h, ops...)
	r.Set("extract_results", abi.DictOf("cmd", unpack, "rc", run.Status, "out", run.Stdout, "err", run.Stderr))
	if err != nil {
		return nil, sdk.Errorf("failed to unpack %s to %s: %v", u.src.Name, u.dest, err).
			Fix("check that it is a whole tar or zip archive, and that the target has the program for its compression")
	}
	// GNU tar takes a short file that is no archive for an empty one.
	if len(below.Entries) == 0 {
		if err := h.Do(&names); err != nil {
			return nil, err
		} else if names.Stdout == "" {
			return nil, sdk.Errorf("Failed to find handler for \"%s\": found no files in archive", u.src.Name).
				Fix("check that it is a tar or zip archive, not a single compressed file, and that exclude leaves something")
		}
	}
	if u.list {
		r.Set("files", strings.FieldsFunc(names.Stdout, func(r rune) bool { return r == '\n' }))
	}
	uid, dest, _ := strings.Cut(who.Stdout, "\n")
	top.Entry.Path = ""
	st := &stage{dir: dir, dest: dest, root: uid == "0", began: mark.Entry.Modified, members: []member{{Entry: top.Entry}}}
	st.topless = slices.ContainsFunc(slices.Collect(strings.Lines(names.Stdout)), func(line string) bool { return strings.Trim(line, "/\n") == "" })
	for _, e := range below.Entries {
		st.members = append(st.members, member{Entry: e})
	}
	return st, nil
}

func (u *unarchive) tar(archive, dir string) (unpack, list string, err error) {
	var words []string
	for _, option := range u.options {
		name, _, _ := strings.Cut(option, "=")
		// Tar takes any unambiguous start of a long option, and short ones in a row.
		is := func(letters string, names ...string) bool {
			if len(name) > 1 && name[0] == '-' && name[1] != '-' {
				return strings.ContainsAny(name, letters)
			}
			return len(name) > 4 && slices.ContainsFunc(names, func(full string) bool { return strings.HasPrefix(full, name) })
		}
		switch {
		case is("PCgG", "--absolute-names", "--directory", "--backup", "--suffix", "--recursive-unlink", "--incremental", "--listed-incremental", "--to-command"):
			return "", "", refusal(option)
		case is("", "--keep-newer-files"):
			u.keepNewer = true
		case is("k", "--keep-old-files", "--skip-old-files"):
			u.keepOld, words = true, append(words, option)
		case is("o", "--no-same-owner"):
			u.keepOwners, words = true, append(words, option)
		case is("", "--no-overwrite-dir"):
			u.keepDirs = true
		default:
			words = append(words, option)
		}
	}
	for _, pattern := range u.exclude {
		words = append(words, "--exclude="+strings.TrimRight(pattern, "/"))
	}
	rest := " -f " + sdk.Quote(archive) + " -C " + sdk.Quote(slices.Concat([]string{dir}, words, []string{"--"}, u.include)...)
	return "tar -x" + rest, `tar --version 2>/dev/null | grep -q GNU && set -- --show-transformed-names --quoting-style=literal; tar -t "$@"` + rest, nil
}

func (u *unarchive) unzip(archive, dir string) (unpack, list string, err error) {
	u.keepDirs = true // unlike tar, unzip leaves a directory that exists as it is
	var words []string
	for _, option := range u.options {
		switch short := strings.HasPrefix(option, "-") && !strings.HasPrefix(option, "-P"); {
		case option == "-n":
			u.keepOld = true
		case option == "-u":
			u.keepNewer = true
		case short && strings.ContainsAny(option, ":dfBnu"):
			return "", "", refusal(option)
		default:
			words = append(words, option)
		}
	}
	members := append([]string{archive}, u.include...)
	if len(u.exclude) > 0 {
		members = append(append(members, "-x"), u.exclude...)
	}
	unpack = sdk.Quote(slices.Concat([]string{"unzip", "-o", "-q"}, words, []string{"-d", dir}, members)...)
	// Busybox has no -Z, but both print the same four columns for -l.
	return unpack, "unzip -qql " + sdk.Quote(members...) + ` | sed 's/^ *[^ ]*  *[^ ]*  *[^ ]*   //'`, nil
}

func refusal(option string) error {
	return sdk.Errorf("extra_opts cannot have %s: it would act outside dest, or on what dest holds already", option).
		Fix("leave it out, or run the program with the command action")
}

// compare observes what the destination has at each member's path.
func (u *unarchive) compare(h *sdk.Host, st *stage) error {
	var probes []*files.Probe
	var order []int
	for _, directories := range []bool{true, false} {
		var paths []string
		for i, m := range st.members {
			if (m.Kind == abi.Directory) == directories {
				paths, order = append(paths, files.Join(st.dest, m.Path)), append(order, i)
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
		st.members[order[i]].old = p.Node()
	}
	return err
}
