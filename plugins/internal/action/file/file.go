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
	self     files.Node // the path itself
	subject  files.Node // whose attributes count: with follow, the end of a link
	end      files.Node // whose times count: always the end of a link
	source   files.Node // what src names
	list     abi.List   // with recurse, or to tell what a removal or a link would replace
	accounts []*accountCheck
}

// A plan is what file decides.
type plan struct {
	ops     []abi.Op
	undo    []abi.Op // after a failure
	makes   bool     // a path is made whose attributes depend on what it inherits, so ops are only a forecast
	diff    files.Change
	key     string    // under which the result names the path
	about   abi.Entry // the path that the result describes, as it was
	warning string
}

func (f *file) Run(h *sdk.Host, r *sdk.Result) error {
	seen, err := f.observe(h)
	if err = cmp.Or(err, f.foresee(h)); err != nil {
		return err
	}
	for _, check := range seen.accounts {
		check.report(r)
	}
	p, err := f.plan(seen)
	if f.src != "" {
		r.Set("src", f.src)
	} else if f.state == "link" || f.state == "hard" {
		r.Set("src", nil)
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
	after, changed, err := f.apply(h, p, &seen)
	if err != nil {
		files.Describe(r, p.about)
		return err
	}
	r.Changed = changed
	files.Describe(r, after)
	if f.state == "absent" && r.At("state") == nil {
		r.Set("state", "absent")
	}
	if h.Check && f.state == "directory" && !seen.subject.Exists() {
		p.diff.Before, p.diff.After = p.diff.Before[:1], p.diff.After[:1] // what it would inherit is unknown
	}
	if name := abi.DictOf("path", p.about.Path); h.Diff && (changed || f.state != "absent") {
		r.Set("diff", abi.DictOf("before", append(name, p.diff.Before...), "after", append(name, p.diff.After...)))
	}
	return nil
}

// apply carries p out, and returns the path as it then is.
func (f *file) apply(h *sdk.Host, p plan, seen *found) (_ abi.Entry, changed bool, err error) {
	descends := f.recurse && seen.subject.Kind == abi.Directory
	if descends && !shut(seen.subject) {
		if changed, err = f.descend(h, seen.subject, &seen.list); err != nil {
			return p.about, changed, err
		}
	}
	after := abi.Stat{Path: p.about.Path, Entry: p.about}
	if len(p.ops) == 0 {
		return p.about, changed, nil
	}
	if p.makes {
		p.ops, err = f.create(h, p, seen.subject.Path)
	}
	if err == nil {
		err = files.Apply(h, append(p.ops, &after)...)
	}
	if err != nil {
		_ = files.Apply(h, p.undo...) // the first failure is the news
	} else if descends && shut(seen.subject) && !h.Check { // check mode has not opened it
		_, err = f.descend(h, seen.subject, nil)
	}
	return after.Entry, true, err
}

// create makes path, looks at what that inherited, and returns what is left to do.
func (f *file) create(h *sdk.Host, p plan, path string) ([]abi.Op, error) {
	made := f.Probe(path, false)
	var rest plan
	if f.state == "touch" {
		if err := files.Apply(h, append(p.ops[:1:1], files.Ops(made)...)...); err != nil {
			return nil, err
		}
		err := f.adjust(&rest, made.Node(), made.Node())
		return rest.ops, err
	}
	change := files.Change{Path: path}
	touch := f.retime(files.Node{Entry: abi.Entry{Path: path}}, &change)
	return append(touch, change.Ops()...), f.MakeDirectories(h, path)
}

func (f *file) observe(h *sdk.Host) (found, error) {
	if f.state == "absent" {
		f.Attrs = files.Attrs{}
	}
	// Only a state that can leave a link in place needs a look at both its ends.
	through := f.follow && (f.state == "directory" || f.state == "file")
	attrs := f.Attrs
	if h.Diff && f.state == "directory" {
		attrs.Mode = files.Usual // the diff shows the mode that a new one starts with
	}
	self := attrs.Probe(f.path, through)
	subject, source, end, inside := self, self, self, self
	probes := []*files.Probe{self}
	add := func(path string, follow bool) *files.Probe {
		probes = append(probes, f.Probe(path, follow))
		return probes[len(probes)-1]
	}
	switch {
	case f.src != "" && f.state == "hard":
		source = add(f.src, f.follow)
	case f.src != "":
		source = add(files.Join(files.Dir(f.path), f.src), true)
	case !through && f.state != "absent" && (f.follow || f.dated() || f.state == "touch"):
		source = add(f.path, true)
		if end = source; f.follow {
			subject = end
		}
	}
	if f.src != "" && f.state != "link" {
		end, inside = add(f.path, true), add(files.Join(f.path, files.Base(f.src)), false)
	}
	ops := append(append(files.Ops(probes...), f.accessed.ops()...), f.modified.ops()...)
	seen := found{list: abi.List{Path: f.path, Paged: true}}
	converts := f.state == "link" && f.force && h.Check // a real run finds out by trying
	if converts {
		seen.list.Depth = 1
	}
	if f.recurse || converts || f.state == "absent" && h.Diff {
		ops = append(ops, &seen.list)
	}
	if h.Check {
		seen.accounts = f.accountChecks()
	}
	for _, check := range seen.accounts {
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
	if inside != self && end.Entry.Kind == abi.Directory {
		f.path, self, subject = inside.Path, inside, inside
	}
	seen.self, seen.subject, seen.end, seen.source = self.Node(), subject.Node(), end.Node(), source.Node()
	return seen, subject.Err
}
