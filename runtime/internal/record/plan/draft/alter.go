package draft

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"path"
	"slices"
	"time"

	"github.com/drover-run/drover/runtime/internal/base/outside"
	"github.com/drover-run/drover/sdk/abi"
	"github.com/drover-run/drover/transport"
)

// This file does to a draft what each change would do to a target, and fails where that would.

const (
	setUID = 0o4000
	setGID = 0o2000
)

func denied(name string) error { return fmt.Errorf("%s: %w", name, abi.ErrPermission) }

// place returns the spot of a name that is to be made, replaced or removed.
func (d *Draft) place(ctx context.Context, name string, inPlace bool) (*spot, *self, error) {
	me, err := d.self(ctx)
	if err != nil {
		return nil, nil, err
	}
	s, err := d.walk(ctx, name, false)
	switch {
	case err != nil:
		return nil, nil, err
	case s.err != nil:
		return nil, nil, s.err
	}
	d.missed(!s.exists())
	switch {
	case s.parent == nil:
		return nil, nil, fmt.Errorf("%s is the root directory", name)
	case !s.parent.exists():
		return nil, nil, missing(s.parent.Path)
	case s.parent.Kind != abi.Directory:
		return nil, nil, fmt.Errorf("%s is not a directory", s.parent.Path)
	case !d.implied && !may(me, s.parent, 3) && (!inPlace || !may(me, s, 2)):
		return nil, nil, denied(name)
	}
	return s, me, nil
}

func may(me *self, s *spot, bits int) bool {
	if s.altered {
		return me.access(&s.Entry)&bits == bits
	}
	return s.Access&bits == bits
}

// fresh returns the entry of something new at s. Its inode is made up, but the same whoever makes it.
func fresh(s *spot, me *self, kind abi.FileKind, mode int) abi.Entry {
	sum, now := sha256.Sum256(fmt.Append(nil, identOf(&s.parent.Entry), s.Path, s.Inode)), time.Now()
	e := abi.Entry{
		Path: s.Path, Kind: kind, Mode: mode &^ me.umask, Device: s.parent.Device, Inode: binary.BigEndian.Uint64(sum[:])>>2 | 1<<61, Links: 1,
		UID: me.user.id, Owner: me.user.name, GID: me.group.id, Group: me.group.name, Accessed: now, Modified: now, Changed: now,
	}
	if s.parent.Mode&setGID != 0 {
		if e.GID, e.Group = s.parent.GID, s.parent.Group; kind == abi.Directory {
			e.Mode |= setGID
		}
	}
	return e
}

// unlink tells a file's other names that one is gone.
func (d *Draft) unlink(e abi.Entry) {
	if e.Kind != abi.Directory && e.Links > 1 {
		e.Links--
		put(&d.layer.inodes, identOf(&e), e)
	}
}

// bind makes the name of s stand for n.
func (d *Draft) bind(s *spot, n *node) {
	if s.exists() {
		d.unlink(s.Entry)
	}
	folder := identOf(&s.parent.Entry)
	if d.layer.names[folder] == nil {
		put(&d.layer.names, folder, map[string]*node{})
	}
	d.layer.names[folder][path.Base(s.Path)] = n
	if n.Kind != abi.Absent {
		put(&d.layer.inodes, identOf(&n.Entry), n.Entry)
	}
}

// give sets attributes of e.
func (d *Draft) give(ctx context.Context, me *self, e *abi.Entry, attrs abi.Attrs) error {
	old := *e
	for _, part := range []struct {
		database, asked string
		name            *string
		id              *int
	}{{users, attrs.Owner, &e.Owner, &e.UID}, {groups, attrs.Group, &e.Group, &e.GID}} {
		if part.asked == "" {
			continue
		}
		o, err := d.owner(ctx, part.database, part.asked)
		if d.missed(!o.exists); err != nil {
			return err
		} else if !o.exists {
			return fmt.Errorf("cannot give %s to %q, which is not in %s", e.Path, part.asked, part.database)
		}
		*part.name, *part.id = o.name, o.id
	}
	if e.Kind == abi.File && attrs.Owner+attrs.Group != "" {
		if e.Mode &^= setUID; e.Mode&0o010 != 0 {
			e.Mode &^= setGID
		}
	}
	if attrs.Mode != nil && e.Kind != abi.Symlink {
		e.Mode = *attrs.Mode
	}
	e.Accessed, e.Modified = cmp.Or(attrs.Accessed, e.Accessed), cmp.Or(attrs.Modified, e.Modified)
	foreign := e.UID != me.user.id || e.GID != old.GID && !slices.Contains(me.groups, e.GID)
	if differs := e.UID != old.UID || e.GID != old.GID || e.Mode != old.Mode; differs && me.user.id != 0 && !d.implied && (foreign || old.UID != me.user.id) {
		return denied(e.Path)
	}
	return nil
}

// source returns what a write puts in its file.
func (d *Draft) source(ctx context.Context, op *transport.Write) (c content, size int, err error) {
	if op.From == "" {
		c.data = cmp.Or[transport.Content](op.Content, inMemory(nil))
		c.sha1, err = digest("sha1", c.data)
		return c, int(c.data.Size()), err
	}
	from, err := d.walk(ctx, op.From, true)
	if err != nil {
		return c, 0, err
	}
	d.rests(Contents)
	d.Sources = append(d.Sources, from.Path)
	if d.missed(!from.exists()); from.Kind != abi.File {
		return c, 0, cmp.Or(from.err, missing(op.From))
	}
	st, err := d.state(ctx, from)
	if c = contentOf(from); st.Text != nil {
		c = content{data: inMemory(*st.Text)} // the file may be scratch work, and soon gone
	}
	c.sha1, c.private = st.Sum, st.Private || from.Mode&0o004 == 0
	return c, from.Size, err
}

func (d *Draft) write(ctx context.Context, op *transport.Write) error {
	s, me, err := d.place(ctx, op.Path, op.Unsafe)
	if err != nil {
		return err
	}
	before, err := d.state(ctx, s)
	switch {
	case err != nil:
		return err
	case s.Kind == abi.Directory:
		return fmt.Errorf("%s is a directory", op.Path)
	case op.If != nil && s.Kind != abi.Symlink && op.If.SHA1 != before.Sum && (before.Sum != "" || !s.exists()):
		return abi.ErrConflict
	}
	n := &node{Entry: fresh(s, me, abi.File, 0o666)}
	if s.Kind == abi.File && !op.Anew {
		n.Mode, n.Context = s.Mode, s.Context
		if me.user.id == 0 || s.UID == me.user.id {
			n.UID, n.Owner, n.GID, n.Group = s.UID, s.Owner, s.GID, s.Group
		}
	}
	if n.content, n.Size, err = d.source(ctx, op); err != nil {
		return err
	}
	if err := d.give(ctx, me, &n.Entry, op.Attrs); err != nil {
		return err
	}
	after, err := d.state(ctx, &spot{Entry: n.Entry, node: n})
	if err != nil {
		return err
	}
	d.bind(s, n)
	backs := op.Backup && s.exists()
	if backs {
		op.BackupPath = op.Path + ".~"
		d.unknown("backup_file", "backup")
		d.layer.cloud(s.Path+".~", murk{Doubt: outside.Doubt{Grade: outside.Unsettled, Why: "the backup of " + s.Path}})
	}
	if s.Kind != abi.File {
		d.record(born(replaced(Create, before, after), op.Attrs))
		return nil
	}
	if c := replaced(Edit, before, after); before.Sum != after.Sum || before.Sum == "" {
		if backs {
			c.To = "with a backup"
		}
		d.record(c)
	}
	for _, c := range differences(before, after, op.Attrs) {
		d.record(c)
	}
	return nil
}

func (d *Draft) mkdir(ctx context.Context, op *transport.Mkdir) error {
	name, err := d.absolute(ctx, op.Path)
	if err != nil {
		return err
	}
	for end := 1; end <= len(name); end++ {
		if end < len(name) && name[end] != '/' || name[end-1] == '/' {
			continue
		}
		if s, err := d.walk(ctx, name[:end], true); err != nil || s.Kind == abi.Directory {
			if err != nil {
				return err
			}
			continue
		}
		s, me, err := d.place(ctx, name[:end], false)
		if err != nil {
			return err
		} else if s.exists() {
			return fmt.Errorf("%s: %w", s.Path, abi.ErrExists)
		}
		n := &node{Entry: fresh(s, me, abi.Directory, 0o777)}
		if err := d.give(ctx, me, &n.Entry, op.Attrs); err != nil {
			return err
		}
		d.bind(s, n)
		d.unknown("size", "nlink")
		d.record(born(replaced(Mkdir, State{Entry: s.Entry}, State{Entry: n.Entry}), op.Attrs))
	}
	return nil
}

func (d *Draft) remove(ctx context.Context, op *transport.Remove) error {
	name := op.Path
	if trimmed := path.Clean(name); trimmed+"/" == name {
		name = trimmed
	}
	if s, err := d.walk(ctx, name, false); err != nil || s.Kind == abi.Absent && s.err == nil {
		d.missed(true)
		return err
	}
	s, _, err := d.place(ctx, name, false)
	if err != nil {
		return err
	}
	before, err := d.state(ctx, s)
	if err == nil && s.Kind == abi.Directory && !s.made() && d.machine.MaxText > 0 {
		err = d.takeStock(ctx, &before)
	}
	if err != nil {
		return err
	}
	gone := &node{Entry: abi.Entry{Path: s.Path, Kind: abi.Absent, Inode: s.Inode}}
	d.bind(s, gone)
	c := replaced(Remove, before, State{Entry: gone.Entry})
	switch {
	case s.Kind == abi.Symlink:
		c.From = "a link to " + s.LinkTarget
	case before.Entries > 0:
		c.From = fmt.Sprintf("a directory, and all %d paths in it", before.Entries)
	case s.Kind == abi.Directory:
		c.From = "a directory"
	}
	d.record(c)
	return nil
}

func (d *Draft) link(ctx context.Context, op *transport.Link) error {
	s, me, err := d.place(ctx, op.Path, false)
	if err != nil {
		return err
	} else if s.Kind == abi.Directory {
		return fmt.Errorf("%s is a directory", op.Path)
	}
	before, err := d.state(ctx, s)
	if err != nil {
		return err
	}
	n, to := &node{Entry: fresh(s, me, abi.Symlink, 0)}, op.Target
	n.Mode, n.Size, n.LinkTarget = 0o777, len(op.Target), op.Target
	if op.Hard {
		source, err := d.walk(ctx, op.Target, false)
		switch {
		case err != nil:
			return err
		case !source.exists():
			d.missed(true)
			return missing(op.Target)
		case source.Kind == abi.Directory || source.parent.Device != s.parent.Device:
			return fmt.Errorf("%s cannot be a hard link to %s", op.Path, op.Target)
		case s.exists() && identOf(&source.Entry) == identOf(&s.Entry):
			return nil
		}
		n, to = &node{source.Entry, contentOf(source)}, source.Path+" (hard)"
		n.Path, n.Links = s.Path, n.Links+1
	} else if s.LinkTarget == op.Target {
		return nil
	}
	d.bind(s, n)
	c := replaced(Link, before, State{Entry: n.Entry})
	if c.From, c.To, c.Terms[0].To = s.LinkTarget, to, "link "+to; s.exists() && s.Kind != abi.Symlink {
		c.From = "a " + string(s.Kind)
	}
	d.record(c)
	return nil
}

func (d *Draft) change(ctx context.Context, op *transport.Change) error {
	me, err := d.self(ctx)
	if err != nil {
		return err
	}
	for _, name := range append([]string{op.Path}, op.More...) {
		s, err := d.walk(ctx, name, op.Follow)
		if err != nil {
			return err
		} else if !s.exists() {
			d.missed(true)
			return cmp.Or(s.err, missing(name))
		}
		before, after := State{Entry: s.Entry, Planned: s.altered}, State{Entry: s.Entry}
		if err := d.give(ctx, me, &after.Entry, op.Attrs); err != nil {
			return err
		}
		changes := differences(before, after, op.Attrs)
		if changes != nil || d.implied {
			put(&d.layer.inodes, identOf(&s.Entry), after.Entry)
		}
		for _, c := range changes {
			d.record(c)
		}
	}
	return nil
}
