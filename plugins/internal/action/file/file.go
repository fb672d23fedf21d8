// Package file holds the actions that manage and examine paths without giving
// them content: file, tempfile, stat, find, slurp and fetch.
package file

import (
	"cmp"

	"github.com/drover-run/drover/plugins/internal/files"
	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

// Plugins lists this package's plugins, for a module to register.
var Plugins = []sdk.Plugin{
	sdk.Action[file]("ansible.builtin.file"),
	sdk.Action[stat]("ansible.builtin.stat"),
	sdk.Action[find]("ansible.builtin.find"),
	sdk.Action[tempfile]("ansible.builtin.tempfile"),
	sdk.Action[slurp]("ansible.builtin.slurp", "ansible.windows.slurp"),
	sdk.Action[fetch]("ansible.builtin.fetch"),
}

type file struct {
	files.Attrs
	path, state, src       string
	follow, force, recurse bool
	accessed, modified     stamp
}

func (f *file) Declare(s *sdk.Spec) {
	s.Doc("Makes a path a directory, a link or an empty file, removes it, or sets its attributes.")
	s.CheckMode()
	s.Path(&f.path, "path", "The path to manage.").Required().Aliases("dest", "name")
	s.String(&f.state, "state", "What the path must be. absent removes it with all below it; directory makes its parents too; file only sets the attributes of a file that exists; touch also creates one. Without it, the path keeps its kind.").
		Choices("absent", "directory", "file", "hard", "link", "touch")
	s.Path(&f.src, "src", "What a link points to. A symbolic link's relative target starts from the link's directory.")
	s.Bool(&f.force, "force", "Make a link even if its target is missing, or if a file or an empty directory is in its place.")
	s.Bool(&f.follow, "follow", "Set the attributes of what a link points to, and not of the link.").Default(true)
	s.Bool(&f.recurse, "recurse", "Set the attributes of everything below a directory too.")
	f.accessed.declare(s, "access_time")
	f.modified.declare(s, "modification_time")
	f.Attrs.Declare(s)
	s.Returns("path", "The path; for link, hard and touch the key is dest.")
	s.Returns("state", "What it now is. If it exists, also mode, owner, group, uid, gid and size.")
}

// found is what file observes.
type found struct {
	self     files.Node   // the path itself
	subject  files.Node   // whose attributes count: with follow, the end of a link
	source   files.Node   // what src names
	below    []files.Node // with recurse, or for the diff of a removal
	above    []files.Node // the parents of a directory that is to have a label or flags, the nearest first
	accounts []*accountCheck
}

// A plan is what file decides.
type plan struct {
	ops     []abi.Op
	undo    []abi.Op // after a failure
	diff    files.Change
	key     string    // under which the result names the path
	about   abi.Entry // the path that the result describes, as it was
	warning string
}

func (f *file) Run(h *sdk.Host, r *sdk.Result) error {
	seen, err := f.observe(h)
	if err != nil {
		return err
	}
	for _, check := range seen.accounts {
		check.report(r)
	}
	p, err := f.plan(seen)
	if f.src != "" {
		r.Set("src", f.src)
	}
	if err != nil {
		r.Set("path", f.path)
		r.Set(cmp.Or(p.key, "path"), f.path)
		r.Set("state", files.State(seen.self.Entry))
		files.Describe(r, seen.self.Entry)
		return err
	}
	if p.warning != "" {
		r.Warn("%s", p.warning)
	}
	r.Set(p.key, p.about.Path)
	after := abi.Stat{Path: p.about.Path, Entry: p.about}
	if len(p.ops) > 0 && !h.Check {
		if err := files.Apply(h, append(p.ops, &after)...); err != nil {
			_ = h.Do(p.undo...) // the first failure is the news
			files.Describe(r, p.about)
			return err
		}
	}
	r.Changed = len(p.ops) > 0
	files.Describe(r, after.Entry)
	if f.state == "absent" {
		r.Set("state", "absent")
	}
	name := abi.DictOf("path", p.about.Path)
	r.Set("diff", abi.DictOf("before", append(name, p.diff.Before...), "after", append(name, p.diff.After...)))
	return nil
}

func (f *file) observe(h *sdk.Host) (found, error) {
	if f.state == "absent" {
		f.Attrs = files.Attrs{}
	}
	// Only a state that can leave a link in place needs a look at both its ends.
	through := f.follow && (f.state == "directory" || f.state == "file")
	self := f.Probe(f.path, through)
	subject, source, inside := self, self, self
	probes := []*files.Probe{self}
	add := func(path string, follow bool) *files.Probe {
		probes = append(probes, f.Probe(path, follow))
		return probes[len(probes)-1]
	}
	switch {
	case f.src != "" && f.state == "hard":
		source, inside = add(f.src, f.follow), add(files.Join(f.path, files.Base(f.src)), false)
	case f.src != "":
		source = add(files.Join(files.Dir(f.path), f.src), true)
	case f.follow && !through && f.state != "absent":
		subject = add(f.path, true)
		source = subject
	}
	var above []*files.Probe
	if f.state == "directory" && (f.Flags != "" || f.Label != files.Label{}) {
		var parents []string
		for dir := files.Dir(f.path); dir != "/" && dir != "."; dir = files.Dir(dir) {
			parents = append(parents, dir)
		}
		above = f.Probes(false, parents...)
	}
	ops := append(append(files.Ops(append(probes, above...)...), f.accessed.ops()...), f.modified.ops()...)
	list := abi.List{Path: f.path}
	if f.recurse || f.state == "absent" && h.Diff {
		ops = append(ops, &list)
	}
	var accounts []*accountCheck
	if h.Check {
		accounts = f.accountChecks()
	}
	for _, check := range accounts {
		ops = append(ops, &check.Exec)
	}
	_ = h.Do(ops...) // a failure matters only where its answer does
	if self.Err != nil {
		return found{}, self.Err
	}
	for _, t := range []*stamp{&f.accessed, &f.modified} {
		if err := t.resolve(); err != nil {
			return found{}, err
		}
	}
	if f.state == "hard" && self.Entry.Kind == abi.Directory {
		f.path, self, subject = inside.Path, inside, inside
	}
	seen := found{self: self.Node(), subject: subject.Node(), source: source.Node(), accounts: accounts}
	for _, parent := range above {
		seen.above = append(seen.above, parent.Node())
	}
	if subject.Err != nil || seen.subject.Kind != abi.Directory {
		return seen, subject.Err
	}
	var err error
	if seen.below = nodes(seen.subject, list.Entries); f.recurse {
		if err = list.Err; err == nil {
			seen.below, err = f.descend(h, seen.subject, seen.below)
		}
	}
	return seen, err
}

func nodes(dir files.Node, entries []abi.Entry) []files.Node {
	below := make([]files.Node, len(entries))
	for i, e := range entries {
		e.Path = files.Join(dir.Path, e.Path)
		below[i] = files.Node{Entry: e, Umask: dir.Umask}
	}
	return below
}

// descend completes a listing with what recurse needs beyond it: whatever its
// links lead to, and the attributes that a listing lacks.
func (f *file) descend(h *sdk.Host, root files.Node, pending []files.Node) ([]files.Node, error) {
	type identity struct{ device, inode uint64 }
	known := map[identity]bool{{root.Device, root.Inode}: true}
	var all []files.Node
	for len(pending) > 0 {
		var links []*files.Probe
		for _, n := range pending {
			if id := (identity{n.Device, n.Inode}); n.Exists() && !known[id] {
				known[id], all = true, append(all, n)
				if n.Kind == abi.Symlink && f.follow {
					links = append(links, new(files.Attrs).Probe(n.Path, true))
				}
			}
		}
		_ = h.Do(files.Ops(links...)...) // a link that leads nowhere is passed over
		pending = nil
		for _, link := range links {
			end := link.Node()
			if link.Err != nil || known[identity{end.Device, end.Inode}] {
				continue
			}
			end.Umask = root.Umask
			pending = append(pending, end)
			if end.Kind == abi.Directory {
				list := abi.List{Path: end.Path}
				if err := h.Do(&list); err != nil {
					return nil, err
				}
				pending = append(pending, nodes(end, list.Entries)...)
			}
		}
	}
	return f.Complete(h, all)
}
