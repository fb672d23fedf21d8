package draft

import (
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/drover-run/drover/sdk/abi"
	"github.com/drover-run/drover/transport"
)

// A lister merges the real machine's listing of a folder with the draft.
type lister struct {
	*Draft
	op   *transport.List
	root *spot
	// folders are the real ones that stay, by their paths from the root.
	folders map[string]ident
}

func (d *Draft) list(ctx context.Context, op *transport.List) error {
	d.rests(Surroundings)
	d.doubt(d.layer.doubtOf(func(path string) bool { return within(tidy(op.Path), path) }))
	if d.layer.bare() || d.Windows() {
		d.doubt(d.layer.doubtAt(tidy(op.Path)))
		d.forward(op, nil)
		return nil
	}
	root, err := d.walk(ctx, op.Path, true)
	switch {
	case err != nil:
		return err
	case root.Kind != abi.Directory && root.real():
		d.forward(op, nil)
		return nil
	case !root.exists():
		return missing(op.Path)
	case root.Kind != abi.Directory:
		return fmt.Errorf("%s is not a directory", op.Path)
	}
	l := &lister{d, op, root, map[string]ident{".": identOf(&root.Entry)}}
	if !root.made() {
		there := &transport.List{List: abi.List{Path: root.Path, Depth: op.Depth, Follow: op.Follow, Checksum: op.Checksum, Paged: op.Paged}, Each: l.sift}
		if err := d.flush(ctx); err != nil {
			return lostError{err}
		}
		if err := d.ask(ctx, there); err != nil {
			return err
		}
		if err := l.sift(there.Entries); err != nil || there.Err != nil {
			op.Err = there.Err
			return err
		}
	}
	for _, name := range slices.Sorted(maps.Keys(l.folders)) {
		if err := l.addPlanned(ctx, name, l.folders[name]); err != nil {
			return err
		}
	}
	return nil
}

// sift passes on the real entries that stay.
func (l *lister) sift(entries []abi.Entry) error {
	var kept []abi.Entry
	for _, e := range entries {
		folder, stays := l.folders[path.Dir(e.Path)]
		if !stays || l.layer.named(folder, path.Base(e.Path)) != nil {
			continue
		}
		if l.dress(&e); e.Kind == abi.Directory {
			l.folders[e.Path] = identOf(&e)
		}
		kept = append(kept, e)
	}
	return l.give(kept...)
}

func (l *lister) give(entries ...abi.Entry) error {
	if l.op.Each != nil && len(entries) > 0 {
		return l.op.Each(entries)
	}
	l.op.Entries = append(l.op.Entries, entries...)
	return nil
}

// addPlanned gives the planned entries of a folder, and all below them.
func (l *lister) addPlanned(ctx context.Context, folder string, id ident) error {
	if depth := strings.Count(path.Join(folder, "x"), "/") + 1; l.op.Depth > 0 && depth > l.op.Depth {
		return nil
	}
	children := l.layer.children(id)
	for _, name := range slices.Sorted(maps.Keys(children)) {
		if children[name].Kind == abi.Absent {
			continue
		}
		name = path.Join(folder, name)
		s, err := l.walk(ctx, path.Join(l.root.Path, name), false)
		if err != nil {
			return err
		}
		var e abi.Entry
		end, err := l.describe(ctx, s, l.op.Follow, &e)
		if e.Path = name; err == nil && l.op.Checksum != "" && e.Kind == abi.File {
			e.Checksum, err = l.checksum(ctx, end, l.op.Checksum)
		}
		if err == nil {
			err = l.give(e)
		}
		if err == nil && s.Kind == abi.Directory {
			err = l.addPlanned(ctx, name, identOf(&s.Entry))
		}
		if err != nil {
			return err
		}
		if s.Kind == abi.Symlink && e.Kind == abi.Directory {
			l.unsure("what is below the planned link " + s.Path)
		}
	}
	return nil
}
