package place

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/drover-run/drover/plugins/internal/content"
	"github.com/drover-run/drover/plugins/internal/files"
	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

// A member is one path of a tree, with what is at its destination. For a link that
// is the destination itself, and otherwise where it leads.
type member struct {
	content.Source
	path string
	old  files.Node
	read *abi.Read // for a diff
}

// A treePlan has the changes to a tree, in the order of their making.
type treePlan struct {
	folders []string // to make, with the task's attributes
	ops     []abi.Op
	chmods  []abi.Op
	last    []abi.Op
	written []written
}

type written struct {
	step
	member
}

// batchOps keeps a batch well within what a call may have in flight.
const batchOps = 40_000

func (p *treePlan) add(m member, s step) {
	if s.write == nil {
		p.ops = append(p.ops, s.change.Ops()...)
		return
	}
	p.ops, p.chmods, p.last = append(p.ops, s.write), append(p.chmods, s.chmod()...), append(p.last, s.change.Rest()...)
	p.written = append(p.written, written{s, m})
}

// link adds what makes m a link like its source, with the owner and group of attrs.
func (p *treePlan) link(m member, attrs files.Attrs) error {
	n := m.old
	if n.LinkTarget != m.LinkTarget {
		p.ops, n = append(p.ops, &abi.Link{Path: m.path, Target: m.LinkTarget}), n.Fresh(abi.Symlink)
	}
	return p.adjust(n, files.Attrs{Owner: attrs.Owner, Group: attrs.Group})
}

func (p *treePlan) adjust(n files.Node, attrs files.Attrs) error {
	change, err := attrs.Plan(n)
	p.ops = append(p.ops, change.Ops()...)
	return err
}

// survey observes all of a tree in one round trip. It looks only at the tree's own
// paths, for root may hold much else.
func (c *copier) survey(h *sdk.Host, root string, tree []content.Source) ([]member, error) {
	members, paths := make([]member, len(tree)), make([]string, len(tree))
	for i, src := range tree {
		paths[i] = cmp.Or(strings.TrimSuffix(files.Join(root, src.Path), "/"), "/")
	}
	seen, ops := c.sightAll(h, paths)
	for i, src := range tree {
		seen.probes[i].Follow = src.Kind != abi.Symlink
	}
	for part := range slices.Chunk(ops, batchOps) {
		_ = h.Do(part...) // a file that is new cannot be read for a diff
	}
	for i, probe := range seen.probes {
		if probe.Err != nil {
			return nil, probe.Err
		}
		if members[i] = (member{Source: tree[i], path: paths[i], old: probe.Node()}); h.Diff {
			members[i].read = seen.reads[i]
		}
	}
	return members, nil
}

// carryOut makes a tree's changes in one round trip.
func (c *copier) carryOut(h *sdk.Host, r *sdk.Result, p *treePlan) error {
	r.Changed = len(p.folders)+len(p.ops) > 0
	for _, w := range p.written {
		if h.Diff {
			if err := c.showDiff(h, r, w.step, w.Source, w.read); err != nil {
				return err
			}
		}
	}
	folders, err := c.mkdirs(h, p.folders...)
	for part := range slices.Chunk(slices.Concat(folders, p.ops, files.Merge(p.chmods), p.last), batchOps) {
		if err == nil {
			err = c.Commit(h, part...)
		}
	}
	return err
}

func (c *copier) controllerTree(h *sdk.Host, r *sdk.Result) error {
	walk := abi.Walk{Folder: c.src.Handle, Follow: c.localFollow.Value || !c.localFollow.Set, Raw: !c.decrypt, Checksum: "sha1"}
	if err := h.Do(&walk); err != nil {
		return err
	}
	c.dest = files.Join(c.dest, "")
	root := c.dest
	name := files.Base(c.src.Name)
	if name != "" && name != "." {
		root += files.Base(path.Clean(c.origin))
	}
	tree := []content.Source{{Entry: abi.Entry{Kind: abi.Directory}}}
	for _, e := range walk.Entries {
		tree = append(tree, content.Source{Entry: e, Content: abi.Content{Handle: c.src.Handle, Below: e.Path, Raw: walk.Raw}})
	}
	c.follow = c.follow && !slices.ContainsFunc(walk.Entries, func(e abi.Entry) bool { return e.Kind == abi.Directory })
	// Ansible gives a tree that is only the way to one file that file's result.
	if last := tree[len(tree)-1]; last.Kind == abi.File && strings.Count(last.Path, "/") == len(tree)-2 {
		dest, name := c.dest, files.Base(last.Path)
		c.dest, last.Path = strings.TrimSuffix(files.Join(root, last.Path), name), name
		err := c.place(h, r, last)
		if r.At("dest") == c.dest {
			r.Set("dest", dest)
		}
		return err
	}
	r.Set("dest", c.dest)
	if r.Set("src", c.origin); root == c.dest {
		r.Set("src", files.Join(c.origin, name))
	}
	if len(walk.Entries) == 0 {
		return nil
	}
	members, err := c.survey(h, root, tree)
	if err != nil {
		return err
	}
	p, err := c.planSending(members)
	if err != nil {
		return err
	}
	return c.carryOut(h, r, p)
}

// planSending decides for a tree from the controller.
func (c *copier) planSending(members []member) (*treePlan, error) {
	onTheWay := map[string]bool{"": true}
	for _, m := range members {
		for i, char := range m.Path {
			if char == '/' && m.Kind == abi.File {
				onTheWay[m.Path[:i]] = true
			}
		}
	}
	p := &treePlan{}
	for _, m := range members {
		var err error
		switch {
		case m.Kind == abi.File:
			var s step
			s, err = c.plan(m.Source, m.path, m.old)
			p.add(m, s)
		case m.Kind == abi.Symlink:
			err = p.link(m, c.Attrs)
		case m.Kind != abi.Directory:
			err = c.uncopyable(m)
		case !m.old.Exists():
			p.folders = append(p.folders, m.old.Path)
		case m.old.Kind != abi.Directory:
			err = sdk.Errorf("%s already exists as a %s", m.old.Path, files.State(m.old.Entry)).Fix("remove it, so that the directory can be made")
		case !onTheWay[m.Path]: // or a file for /etc/app would give /etc the file's owner
			err = p.adjust(m.old, *c.folderAttrs())
		}
		if err != nil {
			return nil, err
		}
	}
	return p, nil
}

func (c *copier) uncopyable(m member) error {
	return sdk.Errorf("%s in %s is a %s, which cannot be copied", m.Path, c.src.Name, m.Kind).Fix("remove it from the source")
}
