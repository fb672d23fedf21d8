package place

import (
	"cmp"
	"strings"

	"github.com/drover-run/drover/plugins/internal/content"
	"github.com/drover-run/drover/plugins/internal/files"
	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

// root returns where the tree named src goes.
func (c *copier) root(src string) string {
	if name := files.Base(src); name != "" && name != "." {
		return files.Join(c.dest, name)
	}
	return c.dest
}

func (c *copier) controllerTree(h *sdk.Host, r *sdk.Result) error {
	walk := abi.Walk{Folder: c.src.Handle, Follow: c.localFollow.Value || !c.localFollow.Set, Raw: !c.decrypt, Checksum: "sha1"}
	if err := h.Do(&walk); err != nil {
		return err
	}
	tree := []content.Source{{Entry: abi.Entry{Kind: abi.Directory}}}
	for _, e := range walk.Entries {
		tree = append(tree, content.Source{Entry: e, Content: abi.Content{Handle: c.src.Handle, Below: e.Path, Raw: walk.Raw}})
	}
	if !strings.HasSuffix(c.dest, "/") {
		c.dest += "/"
	}
	r.Set("dest", c.dest)
	return c.placeTree(h, r, c.root(c.src.Name), tree)
}

func (c *copier) targetTree(h *sdk.Host, r *sdk.Result, path string, top abi.Entry) error {
	root := c.root(path)
	list := abi.List{Path: path, Follow: c.localFollow.Value, Checksum: "sha1"}
	dest, old := abi.Stat{Path: c.dest, Follow: true}, abi.Stat{Path: root, Follow: true}
	if err := h.Do(&list, &dest, &old); err != nil {
		return err
	}
	// The task's attributes are for the copy, never for a directory that only receives it.
	subject := root
	if dest.Entry.Kind == abi.Absent && !strings.HasSuffix(c.dest, "/") {
		subject = c.dest
	}
	if r.Set("dest", subject); old.Entry.Kind != abi.Absent && !c.force {
		return nil
	}
	top.Path = ""
	tree := []content.Source{{Entry: top}}
	for _, e := range list.Entries {
		tree = append(tree, content.Source{Entry: e, Remote: files.Join(path, e.Path)})
	}
	whole := c.Attrs
	if whole.Mode == files.Preserve {
		whole.Mode = files.Octal(top.Mode)
	}
	c.Attrs = files.Attrs{Owner: c.Owner, Group: c.Group, UnsafeWrites: c.UnsafeWrites}
	if err := c.placeTree(h, r, root, tree); err != nil || h.Check && r.Changed {
		return err
	}
	return whole.Settle(h, r, subject)
}

// placeTree observes all of a tree in one round trip, and changes it in another.
// It looks only at the tree's own paths, for root may hold much else.
func (c *copier) placeTree(h *sdk.Host, r *sdk.Result, root string, tree []content.Source) error {
	paths := make([]string, len(tree))
	for i, src := range tree {
		paths[i] = cmp.Or(strings.TrimSuffix(files.Join(root, src.Path), "/"), "/")
	}
	seen, ops := c.sightAll(h, paths)
	_ = h.Do(ops...) // a file that is new cannot be read for a diff
	ops = nil
	onTheWay := holders(tree)
	for i, src := range tree {
		probe := seen.probes[i]
		if probe.Err != nil {
			return probe.Err
		}
		if !c.remote && onTheWay[src.Path] && probe.Entry.Kind == abi.Directory {
			continue // or a file for /etc/app would give /etc the file's owner
		}
		more, s, err := c.planEntry(src, probe.Path, probe.Node())
		if err == nil && h.Diff {
			err = showDiff(h, r, s, src, seen.reads[i])
		}
		if err != nil {
			return err
		}
		ops = append(ops, more...)
	}
	if !h.Check {
		if err := files.Apply(h, ops...); err != nil {
			return err
		}
	}
	r.Changed = len(ops) > 0
	return nil
}

// holders returns the tree's root, and the directories that have a file somewhere below them.
func holders(tree []content.Source) map[string]bool {
	found := map[string]bool{"": true}
	for _, src := range tree {
		for i, c := range src.Path {
			if c == '/' && src.Kind == abi.File {
				found[src.Path[:i]] = true
			}
		}
	}
	return found
}

// planEntry decides for one member of a tree. The step is set for a file.
func (c *copier) planEntry(src content.Source, path string, n files.Node) ([]abi.Op, step, error) {
	switch src.Kind {
	case abi.File:
		p := c.placer
		if c.remote && n.Checksum != src.Checksum {
			p.Mode = files.Preserve
		}
		s, err := p.plan(src, path, n)
		return s.ops(), s, err
	case abi.Directory:
		ops, err := c.planDirectory(src, n)
		return ops, step{}, err
	case abi.Symlink:
		if n.LinkTarget == src.LinkTarget || n.Exists() && !c.force {
			return nil, step{}, nil
		}
		ops := []abi.Op{&abi.Link{Path: path, Target: src.LinkTarget}}
		if c.Owner != "" || c.Group != "" {
			ops = append(ops, &abi.Change{Path: path, Attrs: abi.Attrs{Owner: c.Owner, Group: c.Group}})
		}
		return ops, step{}, nil
	}
	return nil, step{}, sdk.Errorf("%s in %s is a %s, which cannot be copied", src.Path, c.src.Name, src.Kind).Fix("remove it from the source")
}

func (c *copier) planDirectory(src content.Source, n files.Node) ([]abi.Op, error) {
	switch {
	case n.Kind == abi.Directory:
		attrs := files.Attrs{Owner: c.Owner, Group: c.Group}
		change, err := attrs.Plan(n)
		return change.Ops(), err
	case n.Exists():
		return nil, sdk.Errorf("%s already exists as a %s", n.Path, files.State(n.Entry)).Fix("remove it, so that the directory can be made")
	}
	if c.directoryMode != "" || !c.remote {
		op, err := c.mkdir(n, c.directoryMode)
		return []abi.Op{op}, err
	}
	op, err := c.mkdir(n, files.Octal(src.Mode))
	if src.Path != "" || err != nil {
		return []abi.Op{op}, err
	}
	n.Path = files.Dir(n.Path) // what is missing above the tree does not take its mode
	parent, err := c.mkdir(n, "")
	return []abi.Op{parent, op}, err
}
