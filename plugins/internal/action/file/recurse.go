package file

import (
	"cmp"
	"errors"
	"slices"

	"github.com/drover-run/drover/plugins/internal/files"
	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

// A descent gives a task's attributes to all that is below a directory, a page of its
// listing at a time. Of what it has passed it keeps only the directories' numbers.
type descent struct {
	*file
	h       *sdk.Host
	umask   int
	entered map[identity]bool
	pending []files.Node // directories that links lead to, or that were shut
	changed bool
}

type identity struct{ device, inode uint64 }

func identify(n files.Node) identity { return identity{n.Device, n.Inode} }

func shut(n files.Node) bool { return n.Kind == abi.Directory && n.Access&5 != 5 }

// descend adjusts what is below root, whose listing has been asked for.
func (f *file) descend(h *sdk.Host, root files.Node, list *abi.List) (changed bool, err error) {
	d := descent{file: f, h: h, umask: root.Umask, entered: map[identity]bool{}, pending: []files.Node{root}}
	for ; len(d.pending) > 0; list = nil {
		dir := d.pending[0]
		if d.pending = d.pending[1:]; d.entered[identify(dir)] {
			continue
		}
		d.entered[identify(dir)] = true
		if list == nil {
			list = &abi.List{Path: dir.Path, Paged: true}
			_ = h.Do(list) // Pages returns its error
		}
		if errors.Is(list.Err, abi.ErrPermission) && shut(dir) {
			continue // it stays shut, and Ansible passes over those too
		}
		if err := files.Pages(h, list, func(page []abi.Entry) error { return d.visit(dir.Path, page) }); err != nil {
			return d.changed, err
		}
	}
	return d.changed, nil
}

func (d *descent) visit(dir string, page []abi.Entry) error {
	nodes := make([]files.Node, len(page))
	var ends []*files.Probe
	for i, e := range page {
		e.Path = files.Join(dir, e.Path)
		switch nodes[i] = (files.Node{Entry: e, Umask: d.umask}); {
		case shut(nodes[i]):
			d.pending = append(d.pending, nodes[i]) // its new mode may open it
		case e.Kind == abi.Directory:
			d.entered[identify(nodes[i])] = true
		case e.Kind == abi.Symlink && (d.follow || d.dated()):
			ends = append(ends, new(files.Attrs).Probe(e.Path, true))
		}
	}
	_ = d.h.Do(files.Ops(ends...)...) // a link that leads nowhere is passed over
	var onlyTimes []files.Node
	for _, probe := range ends {
		end := probe.Node()
		switch end.Umask = d.umask; {
		case !exists(end):
		case !d.follow:
			onlyTimes = append(onlyTimes, end)
		default:
			if nodes = append(nodes, end); end.Kind == abi.Directory && !d.entered[identify(end)] {
				d.pending = append(d.pending, end)
			}
		}
	}
	nodes, err := d.Complete(d.h, nodes)
	if err != nil {
		return err
	}
	ops, err := d.planPage(nodes, onlyTimes)
	if d.changed = d.changed || len(ops) > 0; err != nil {
		return err
	}
	return files.Apply(d.h, ops...)
}

// planPage returns few operations for many paths. Directories come last and the deepest
// first, so that a mode without x shuts no path still to come. Flags forbid the rest.
func (f *file) planPage(nodes, onlyTimes []files.Node) ([]abi.Op, error) {
	var touches, plain, directories, commands []abi.Op
	for i, n := range slices.Backward(slices.Concat(nodes, onlyTimes)) {
		change := files.Change{Path: n.Path}
		if i < len(nodes) {
			var err error
			if change, err = f.Plan(n); err != nil {
				return nil, err
			}
		}
		if n.Kind != abi.Symlink {
			touches = append(touches, f.retime(n, &change)...)
		}
		commands = append(commands, change.Rest()...)
		switch {
		case change.Attrs == abi.Attrs{}:
		case n.Kind == abi.Directory:
			directories = append(directories, &abi.Change{Path: n.Path, Attrs: change.Attrs})
		default:
			plain = append(plain, &abi.Change{Path: n.Path, Attrs: change.Attrs})
		}
	}
	slices.SortStableFunc(plain, func(a, b abi.Op) int { return compareAttrs(a.(*abi.Change).Attrs, b.(*abi.Change).Attrs) })
	return slices.Concat(files.Merge(touches), files.Merge(plain), files.Merge(directories), mergeFlags(commands)), nil
}

// mergeFlags joins the commands that set labels, and after them those that set flags.
func mergeFlags(commands []abi.Op) []abi.Op {
	var labels, flags []abi.Op
	for _, op := range commands {
		if op.(*files.Program).Argv[0] == "chattr" {
			flags = append(flags, op)
		} else {
			labels = append(labels, op)
		}
	}
	return append(files.Merge(labels), files.Merge(flags)...)
}

func compareAttrs(a, b abi.Attrs) int {
	none := -1
	return cmp.Or(*cmp.Or(a.Mode, &none)-*cmp.Or(b.Mode, &none), cmp.Compare(a.Owner, b.Owner), cmp.Compare(a.Group, b.Group),
		a.Modified.Compare(b.Modified), a.Accessed.Compare(b.Accessed))
}
