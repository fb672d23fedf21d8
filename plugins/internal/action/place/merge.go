package place

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/drover-run/drover/plugins/internal/content"
	"github.com/drover-run/drover/plugins/internal/files"
	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

// This file copies a tree that is on the target already.

func (c *copier) targetTree(h *sdk.Host, r *sdk.Result, path string, top abi.Entry) error {
	root := files.Join(c.dest, files.Base(path))
	list := abi.List{Path: path, Follow: c.localFollow.Value, Checksum: "sha1"}
	dest, old := abi.Stat{Path: c.dest, Follow: true}, abi.Stat{Path: root, Follow: true}
	parent := abi.Stat{Path: files.Dir(c.dest), Follow: true}
	if err := h.Do(&list, &dest, &old, &parent); err != nil {
		return err
	}
	if parent.Entry.Kind == abi.Absent && !strings.HasSuffix(c.dest, "/") {
		return sdk.Errorf("Destination directory %s does not exist", parent.Path).Fix("end dest with a /, to have it made")
	}
	if old.Entry.Kind != abi.Absent && !c.force {
		c.spare(r, root)
		files.Describe(r, old.Entry)
		return nil
	}
	// The task's attributes are for the copy, never for a directory that only receives it.
	subject, makesDest := root, dest.Entry.Kind == abi.Absent && strings.HasSuffix(c.dest, "/")
	if dest.Entry.Kind == abi.Absent && !makesDest {
		subject = c.dest
	}
	if r.Set("src", path); makesDest && h.Check {
		c.foreseeDest(r)
		return nil
	}
	r.Dict = append(r.Dict, abi.DictOf("dest", subject, "checksum", nil, "md5sum", nil)...)
	top.Path = ""
	tree := []content.Source{{Entry: top}}
	for _, e := range list.Entries {
		tree = append(tree, content.Source{Entry: e, Remote: files.Join(path, e.Path)})
	}
	members, err := c.survey(h, strings.TrimSuffix(root, "/."), tree)
	if err != nil {
		return err
	}
	p, clashes, err := c.planMerging(members, makesDest && slices.Contains([]string{"", "."}, files.Base(path)))
	if err != nil {
		return err
	}
	if len(clashes) > 0 {
		r.Warn("not copied, as the destination has another kind of thing there: %s", strings.Join(clashes, ", "))
	}
	if makesDest {
		p.folders = []string{c.dest}
	}
	if err := c.carryOut(h, r, p); err != nil || h.Check && old.Entry.Kind == abi.Absent {
		return err
	}
	whole := c.Attrs
	if whole.Mode == files.Preserve {
		whole.Mode = files.Octal(top.Mode)
	}
	return whole.Settle(h, r, subject)
}

// foreseeDest gives check mode's result where dest is a directory that would be made.
func (c *copier) foreseeDest(r *sdk.Result) {
	r.Changed = true
	r.Set("msg", "dest directory "+strings.TrimSuffix(c.dest, "/")+" would be created")
}

// planMerging decides for a tree. A directory that the destination lacks is copied whole,
// with its times. One that it has, or whose root is made first, is merged into.
func (c *copier) planMerging(members []member, rootIsMade bool) (p *treePlan, clashes []string, err error) {
	type fate int
	const merged, whole, left fate = 0, 1, 2
	fates := map[string]fate{}
	owners := files.Attrs{Owner: c.Owner, Group: c.Group, UnsafeWrites: c.UnsafeWrites}
	p = &treePlan{}
	for _, m := range members {
		parent := fates[files.Dir(m.Path)]
		name := cmp.Or(m.Path, ".")
		clash := m.old.Exists() && (m.Kind == abi.Directory) != (m.old.Kind == abi.Directory) || m.Kind == abi.Symlink && m.old.Exists() && m.old.Kind != abi.Symlink
		switch {
		case parent == left:
			fates[name] = left
		case clash && m.Path == "":
			err = sdk.Errorf("%s already exists as a %s", m.path, files.State(m.old.Entry)).Fix("remove it, so that the directory can be made")
		case clash:
			fates[name], clashes = left, append(clashes, m.path)
		case m.Kind == abi.Symlink:
			err = p.link(m, owners)
		case m.Kind == abi.File:
			err = p.merge(m, owners, parent == whole)
		case m.Kind != abi.Directory:
			err = c.uncopyable(m)
		case m.old.Exists() && m.old.LinkTarget == "":
			err = p.adjust(m.old, owners)
		case !m.old.Exists() && (m.Path != "" || !rootIsMade):
			fates[name] = whole
			attrs := abi.Attrs{Owner: c.Owner, Group: c.Group, Mode: new(m.Mode), Accessed: m.Modified, Modified: m.Modified}
			p.ops, p.last = append(p.ops, &abi.Mkdir{Path: m.old.Path}), append(p.last, &abi.Change{Path: m.old.Path, Attrs: attrs})
		}
		if err != nil {
			return nil, nil, err
		}
	}
	slices.Reverse(p.last) // the deepest first, so that a mode without x shuts no path still to come
	return p, clashes, nil
}

// merge adds a file, which is written through a link and gets its source's mode.
func (p *treePlan) merge(m member, attrs files.Attrs, whole bool) error {
	if m.old.LinkTarget != "" {
		attrs.Owner, attrs.Group = "", "" // what it leads to may be outside the tree
	}
	if m.old.Checksum != m.Checksum {
		attrs.Mode = files.Octal(attrs.KeptMode(abi.Entry{Kind: abi.File, Mode: m.Mode, UID: -1, GID: -1}))
	}
	m.Accessed = time.Time{} // reading the source has changed it, and without it many files can be copied at once
	file := placer{Editor: files.Editor{Attrs: attrs}, follow: true, force: true, detailed: whole}
	s, err := file.plan(m.Source, m.path, m.old)
	p.add(m, s)
	return err
}
