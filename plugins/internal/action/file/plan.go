package file

import (
	"github.com/drover-run/drover/plugins/internal/files"
	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

func (f *file) plan(seen found) (plan, error) {
	if f.state == "" {
		switch {
		case seen.self.Exists():
			f.state = files.State(seen.self.Entry)
		case f.recurse:
			f.state = "directory"
		default:
			f.state = "file"
		}
	}
	switch {
	case f.recurse && f.state != "directory":
		return plan{}, sdk.Errorf("recurse option requires state to be 'directory'")
	case f.src != "" && f.state != "link" && f.state != "hard":
		return plan{}, sdk.Errorf("src option requires state to be 'link' or 'hard'")
	}
	p := plan{key: "dest", about: seen.self.Entry}
	var err error
	switch f.state {
	case "absent":
		p.key = "path"
		p.remove(seen)
	case "directory":
		p.key = "path"
		err = f.directory(&p, seen)
	case "file":
		p.key = "path"
		err = f.existing(&p, seen.subject)
	case "touch":
		err = f.touch(&p, seen)
	case "link":
		err = f.symlink(&p, seen)
	case "hard":
		err = f.hardLink(&p, seen)
	}
	return p, err
}

// become adds an operation that turns was into another kind of thing.
func (p *plan) become(was files.Node, state string, op abi.Op) {
	p.ops = append(p.ops, op)
	if before := files.State(was.Entry); before != state {
		p.diff.Note("state", before, state)
	}
}

// adjust adds what gives n its attributes, and end its times. They differ only for a
// link, whose own times Ansible never sets.
func (f *file) adjust(p *plan, n, end files.Node) error {
	change, err := f.Plan(n)
	if f.dated() && !exists(end) {
		return sdk.Errorf("cannot set the times of %s, which is a link that leads nowhere", n.Path).Fix("make its target first")
	}
	// Times come before flags, which can forbid setting them.
	if n.Kind == abi.Symlink {
		times := files.Change{Path: end.Path}
		p.ops = append(p.ops, f.retime(end, &times)...)
		p.ops = append(p.ops, times.Ops()...)
		change.Before, change.After = append(change.Before, times.Before...), append(change.After, times.After...)
	} else {
		p.ops = append(p.ops, f.retime(n, &change)...)
	}
	p.ops = append(p.ops, change.Ops()...)
	p.diff.Before = append(p.diff.Before, change.Before...)
	p.diff.After = append(p.diff.After, change.After...)
	return err
}

func (p *plan) remove(seen found) {
	if !seen.self.Exists() {
		return
	}
	p.become(seen.self, "absent", &abi.Remove{Path: seen.self.Path})
	if seen.self.Kind != abi.Directory {
		return
	}
	directories, others := []string{}, []string{}
	for _, e := range seen.list.Entries {
		if path := files.Join(seen.self.Path, e.Path); e.Kind == abi.Directory {
			directories = append(directories, path)
		} else {
			others = append(others, path)
		}
	}
	if seen.list.Rest != 0 {
		p.warning = sdk.Sprintf("the diff names only %d of the paths in %s", len(seen.list.Entries), seen.self.Path)
	}
	p.diff.Before.Set("path_content", abi.DictOf("directories", directories, "files", others))
}

func (f *file) directory(p *plan, seen found) error {
	n := seen.subject
	if !n.Exists() {
		fresh := n.Fresh(abi.Directory)
		change, err := f.Plan(fresh)
		p.become(n, "directory", &abi.Mkdir{Path: n.Path, Attrs: change.Attrs})
		if change.Attrs.Mode != nil && *change.Attrs.Mode != fresh.Mode {
			p.diff.Note("mode", files.Octal(fresh.Mode), files.Octal(*change.Attrs.Mode))
		}
		change.Attrs, p.makes = abi.Attrs{}, !f.Absolute()
		p.ops = append(p.ops, f.retime(fresh, &change)...)
		p.ops = append(p.ops, change.Ops()...)
		return err
	}
	if n.Kind != abi.Directory {
		return sdk.Errorf("%s already exists as a %s", n.Path, files.State(n.Entry)).Fix(`remove it first, with "state: absent"`)
	}
	return f.adjust(p, n, n)
}

func (f *file) existing(p *plan, n files.Node) error {
	switch state := files.State(n.Entry); state {
	case "file", "hard":
		return f.adjust(p, n, n)
	case "absent":
		return sdk.Errorf("file (%s) is absent, cannot continue", n.Path).Fix(`"state: touch" creates an empty file`)
	default:
		return sdk.Errorf("file (%s) is %s, cannot continue", n.Path, state).Fix(`leave state out, or make it "` + state + `"`)
	}
}

func (f *file) touch(p *plan, seen found) error {
	n, end := seen.subject, seen.end
	for _, t := range []*stamp{&f.accessed, &f.modified} {
		if t.text == "" {
			t.text = now
		}
	}
	if seen.self.Kind == abi.Symlink && !n.Exists() {
		if f.Any() || f.dated() {
			return sdk.Errorf("cannot touch %s, which is a link that leads nowhere", f.path).Fix("make its target first, or remove the link")
		}
		return nil
	}
	if !n.Exists() {
		p.become(n, "touch", files.Utility(n.Path, created, "touch"))
		// Only if it is still empty: it is not to stay with the wrong owner or mode.
		p.undo = []abi.Op{files.Scripted(files.Script("f="+sdk.Quote(files.Operand(n.Path))+`; [ -s "$f" ] || rm -f "$f"`), n.Path, removed, "rm", "-f")}
		n, end, p.makes = n.Fresh(abi.File), n.Fresh(abi.File), !f.Absolute()
		for _, t := range []*stamp{&f.accessed, &f.modified} {
			if t.text == now {
				t.text = preserve
			}
		}
	}
	return f.adjust(p, n, end)
}

func (f *file) symlink(p *plan, seen found) error {
	self := seen.self
	switch state := files.State(self.Entry); {
	case f.src == "" && state == "link":
		if f.follow && exists(seen.source) {
			f.src = self.LinkTarget // for the result
		}
	case f.src == "":
		return sdk.Errorf("src is required for creating new symlinks")
	case !f.force && !exists(seen.source):
		return sdk.Errorf("src file does not exist, use 'force=yes' if you really want to create the link: %s", files.Join(files.Dir(f.path), f.src))
	case !f.force && self.Exists() && state != "link":
		return sdk.Errorf("refusing to convert from %s to symlink for %s", state, f.path).Fix(`move it away, or set "force: true"`)
	case state == "directory" && len(seen.list.Entries) > 0:
		return notEmpty(f.path)
	case state == "directory":
		// Unlike Remove, rmdir spares a directory that holds anything.
		message := sdk.Quote(notEmpty(f.path).Error())
		script := "d=" + sdk.Quote(files.Operand(f.path)) + `; [ -z "$(ls -A "$d")" ] || { printf %s ` + message + ` >&2; exit 1; }; rmdir "$d"`
		p.ops = append(p.ops, files.Scripted(files.Script(script), f.path, removedIfEmpty, "rmdir"))
	}
	if self.Kind != abi.Symlink || f.src != "" && self.LinkTarget != f.src {
		p.become(self, "link", &abi.Link{Path: f.path, Target: f.src})
		if self.Kind == abi.Symlink {
			p.diff.Note("src", self.LinkTarget, f.src)
		}
		self = self.Fresh(abi.Symlink)
	}
	switch {
	case !f.follow:
		return f.adjust(p, self, seen.source)
	case exists(seen.source):
		return f.adjust(p, seen.source, seen.source)
	case f.Any():
		p.warning = "Cannot set fs attributes on a non-existent symlink target. follow should be set to False to avoid this."
	}
	return nil
}

func notEmpty(path string) error {
	return sdk.Errorf("the directory %s is not empty, refusing to convert it", path)
}

// exists is false too for a path that could not be examined.
func exists(n files.Node) bool { return n.Exists() && n.Kind != "" }

func (f *file) hardLink(p *plan, seen found) error {
	self, source := seen.self, seen.source
	switch state := files.State(self.Entry); {
	case f.src == "" && state != "hard":
		return sdk.Errorf("src is required for creating new hardlinks")
	case f.src == "", self.Exists() && self.Inode == source.Inode && self.Device == source.Device:
		return f.adjust(p, self, self)
	case self.LinkTarget == f.src && exists(source):
		p.warning = f.path + " stays a symbolic link, as it points to src"
		if f.follow {
			self = source
		}
		return f.adjust(p, self, source)
	case !exists(source):
		return sdk.Errorf("src does not exist").Fix("create " + f.src + " first")
	case state == "hard" && !f.force:
		return sdk.Errorf("Cannot link, different hard link exists at destination").Fix(`set "force: true" to replace it`)
	case state == "directory", state == "file" && !f.force:
		return sdk.Errorf("Cannot link, %s exists at destination", state).Fix(`move it away; "force: true" replaces a file`)
	}
	p.become(self, "hard", &abi.Link{Path: f.path, Target: source.Path, Hard: true})
	return f.adjust(p, source, source)
}
