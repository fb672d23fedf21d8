// Package archive is the action that packs and compresses files on the target.
package archive

import (
	"cmp"
	"slices"
	"strings"

	"github.com/drover-run/drover/plugins/internal/files"
	"github.com/drover-run/drover/plugins/internal/tool"
	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

// Plugins lists this package's plugins, for a module to register.
var Plugins = []sdk.Plugin{sdk.Action[archive]("community.general.archive", "ansible.builtin.archive")}

type archive struct {
	files.Attrs
	paths, excluded, patterns []string
	format, dest              string
	force, remove             bool
}

func (a *archive) Declare(s *sdk.Spec) {
	s.Doc("Packs files and trees on the target into an archive there, or compresses one file.")
	s.CheckMode()
	s.Paths(&a.paths, "path", "The files and directories. One with * or ? is a pattern.").Required()
	s.Path(&a.dest, "dest", "The archive. For a single file, the default is its path with the format after it.")
	s.String(&a.format, "format", "With gz, bz2 and xz, a single file is only compressed, and anything else goes through tar.").
		Choices("bz2", "gz", "tar", "xz", "zip").Default("gz")
	s.Paths(&a.excluded, "exclude_path", "Paths and patterns to take out of the list in path. They do not reach into a directory.")
	s.Paths(&a.patterns, "exclusion_patterns", "Patterns for members to leave out. They match the name in the archive, or for zip the whole path.")
	s.Bool(&a.force, "force_archive", "Put even a single file through tar.")
	s.Bool(&a.remove, "remove", "Delete the sources afterwards. A directory goes whole, with what exclusion_patterns left out.")
	a.Attrs.Declare(s)
	s.Returns("dest_state", "archive, compress, absent, or incomplete if some sources are missing.")
	s.Returns("archived", "The paths that went in.")
	s.Returns("missing", "The sources that do not exist.")
	s.Returns("arcroot", "The directory from which the members' names start.")
	s.Returns("expanded_paths", "What path stands for. expanded_exclude_paths is the same for exclude_path.")
}

func (a *archive) Run(h *sdk.Host, r *sdk.Result) error {
	found, err := a.observe(h)
	if err != nil {
		return err
	}
	p, err := a.plan(found)
	if err != nil {
		return err
	}
	state, archived := p.state, []string{}
	if p.pack {
		if err := a.apply(h, r, found, p); err != nil {
			return err
		}
		if archived = p.archived; h.Check {
			state, archived = "absent", []string{} // as in Ansible
		}
	}
	r.Dict = abi.DictOf("archived", archived, "dest", found.dest.name, "dest_state", state, "arcroot", p.root, "missing", p.missing,
		"expanded_paths", found.expanded, "expanded_exclude_paths", found.excluded)
	probe, link := a.Probe(found.dest.name, true), &abi.Stat{Path: found.dest.name}
	if err := h.Do(append(files.Ops(probe), link)...); err != nil || !probe.Node().Exists() {
		return err
	}
	err = a.Adjust(h, r, probe.Node())
	if link.Entry.Kind == abi.Symlink {
		files.Describe(r, link.Entry)
	}
	return err
}

// A plan says what goes into the archive.
type plan struct {
	pack     bool // there is a source
	bundle   bool // the archive has members, and is not one compressed file
	root     string
	state    string
	names    []string // of the members, as seen from root; for a compressed file, its path
	archived []string
	missing  []string
	doomed   []string // what remove deletes
}

func (a *archive) plan(found survey) (plan, error) {
	several := a.force || found.globbed || len(found.sources) > 1 || found.sources[0].Kind == abi.Directory
	if several && a.dest == "" {
		return plan{}, sdk.Errorf("an archive of several files or of a tree has no default name").Fix("give dest")
	}
	p := plan{bundle: several || a.format == "tar" || a.format == "zip", root: commonRoot(found.sources), archived: []string{}, missing: []string{}}
	for _, s := range found.sources {
		switch {
		case s.Kind == abi.Absent && s.LinkTarget == "":
			p.missing = append(p.missing, s.Path)
		case found.dest.is(s.Entry) && !several:
			return p, sdk.Errorf("%s cannot be its own archive", s.Path).Fix("give another dest")
		case !found.dest.is(s.Entry):
			if err := a.include(&p, s, found.dest); err != nil {
				return p, err
			}
		}
	}
	slices.Sort(p.names)
	p.names = slices.Compact(p.names)

	switch {
	case !p.pack && !found.dest.Exists():
		p.state = "absent"
	case p.pack && len(p.missing) > 0:
		p.state = "incomplete"
	case p.pack && p.bundle, !p.pack && looksBundled(found.dest.name):
		p.state = "archive"
	default:
		p.state = "compress"
	}
	if p.pack {
		return p, a.feasible(p, found)
	}
	return p, nil
}

// include adds a source to p. A directory is no member itself: only what it holds is.
func (a *archive) include(p *plan, s source, dest destination) error {
	p.pack = true
	members, isTree := []abi.Entry{s.Entry}, s.Kind == abi.Directory
	if isTree {
		members = s.below
	}
	if a.remove && (dest.isIn(s.Entry) || slices.ContainsFunc(s.below, dest.isIn)) {
		return sdk.Errorf("the archive would be removed with %s, which holds it", s.Path).Fix("put dest elsewhere")
	} else if a.remove && isTree && s.LinkTarget != "" {
		return tool.Decline("remove a link to a directory")
	}
	count := len(p.names)
	for _, m := range members {
		name := strings.TrimPrefix(m.Path, p.root)
		if p.root != "" {
			name = strings.TrimLeft(name, "/")
		}
		switch zip := a.format == "zip"; {
		case !p.bundle:
			name = m.Path
		case dest.is(m), a.excludes(m.Path, name), !zip && m.Kind == abi.Socket:
			continue
		case slices.Contains(strings.Split(name, "/"), ".."):
			return tool.Decline("name a member with ..")
		case zip && (m.Kind != abi.File && m.Kind != abi.Directory || name == "-" || strings.ContainsFunc(name, unusual)):
			return tool.Decline("put " + m.Path + " into a zip archive")
		}
		if p.names = append(p.names, name); a.format != "zip" || m.Kind != abi.Directory {
			p.archived = append(p.archived, m.Path)
		}
	}
	if a.remove && (isTree || len(p.names) > count) {
		p.doomed = append(p.doomed, s.Path)
	}
	return nil
}

// unusual reports whether zip may garble a name with r in it. It marks a name as UTF-8
// only where the target has a certain locale.
func unusual(r rune) bool { return r < ' ' || r > '~' }

// feasible declines what the target's programs cannot do as Ansible's module does.
func (a *archive) feasible(p plan, found survey) error {
	switch dest := found.dest; {
	case dest.folder.Kind != abi.Directory:
		return nil // check mode goes on, since an earlier task may make it
	case dest.Kind == abi.Directory:
		return sdk.Errorf("%s is a directory", dest.name).Fix("name the archive's file in dest")
	case dest.Exists() && (dest.Kind != abi.File || dest.Links > 1 || dest.Access&2 == 0 || dest.folder.Access&2 == 0), !dest.Exists() && dest.LinkTarget != "":
		return tool.Decline("write into " + dest.name + " without replacing it")
	case a.format == "zip" && len(p.names) == 0:
		return tool.Decline("make an empty zip archive")
	}
	needed := slices.Concat([]string{"cp", "cmp"}, codecs[a.format].programs, tool.Flag(p.bundle && a.format != "zip", "tar"))
	if i := slices.IndexFunc(needed, func(name string) bool { return !slices.Contains(found.programs, name) }); i >= 0 {
		return tool.Decline("do without " + cmp.Or(map[string]string{"cp": "GNU cp", "tar": "GNU tar"}[needed[i]], needed[i]) + " on the target")
	}
	return nil
}

// commonRoot returns the deepest directory that holds all sources, with a slash after it.
// It goes by their spelling, so "a/b/" is in "a/b/" and "a/b" in "a/".
func commonRoot(sources []source) string {
	parent := func(path string) string {
		dir := path[:strings.LastIndexByte(path, '/')+1]
		if trimmed := strings.TrimRight(dir, "/"); trimmed != "" {
			return trimmed + "/"
		}
		return dir
	}
	root := parent(sources[0].Path)
	for _, s := range sources[1:] {
		for !strings.HasPrefix(s.Path, root) {
			root = parent(root[:len(root)-1])
		}
	}
	return root
}

func looksBundled(path string) bool {
	return slices.ContainsFunc([]string{".tar", ".tar.gz", ".tar.bz2", ".tar.xz", ".tgz", ".tbz2", ".zip"}, func(ending string) bool {
		return strings.HasSuffix(strings.ToLower(path), ending)
	})
}
