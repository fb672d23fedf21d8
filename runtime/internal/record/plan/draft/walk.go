package draft

import (
	"context"
	"errors"
	"path"
	"strings"
	"time"

	"github.com/drover-run/drover/sdk/abi"
	"github.com/drover-run/drover/transport"
)

// A spot is where a path leads in the draft. Its Path has no link in it but the last name.
type spot struct {
	abi.Entry
	parent *spot
	node   *node // nil if the name is as on the real machine
	// diverted says that the plan has a part in the way here, so the real path may lead elsewhere.
	diverted bool
	altered  bool      // its attributes are planned
	written  time.Time // on the real machine
	err      error     // of the real machine's look at it
}

func (s *spot) real() bool   { return !s.diverted && !s.altered }
func (s *spot) exists() bool { return s.Kind != abi.Absent && s.err == nil }

// made reports whether nothing on the real machine stands behind s.
func (s *spot) made() bool { return s.node != nil && s.node.content.at == "" }

// maxLinks is how many Linux follows in one path.
const maxLinks = 40

var errLoop = errors.New("too many levels of symbolic links")

// tidy cleans a path as far as that cannot change its meaning.
func tidy(name string) string {
	if strings.Contains(name, "..") {
		return name
	}
	return path.Clean(name)
}

func (d *Draft) absolute(ctx context.Context, name string) (string, error) {
	if path.IsAbs(name) {
		return name, nil
	}
	s, err := d.self(ctx)
	if err != nil {
		return "", err
	}
	return s.dir + "/" + name, nil
}

// walk follows a path, name by name. The error is only that of a target which does not answer.
func (d *Draft) walk(ctx context.Context, name string, follow bool) (*spot, error) {
	name, err := d.absolute(ctx, name)
	if err != nil {
		return nil, err
	}
	root, err := d.child(ctx, nil, "/", name)
	if err != nil {
		return nil, err
	}
	at, diverted, links := root, false, 0
	for rest := name; rest != ""; {
		var next string
		next, rest, _ = strings.Cut(strings.TrimLeft(rest, "/"), "/")
		if rest == "" && strings.HasSuffix(name, "/") {
			follow = true
		}
		switch {
		case next == "" || next == ".":
			continue
		case next == ".." && at.Kind == abi.Directory:
			if at.parent != nil {
				at = at.parent
			}
			continue
		}
		from := at
		if at, err = d.child(ctx, from, next, rest); err != nil {
			return nil, err
		}
		diverted = diverted || at.node != nil
		if at.Kind != abi.Symlink || rest == "" && !follow {
			continue
		}
		d.doubt(d.layer.doubtAt(at.Path))
		if links++; links > maxLinks {
			at.Kind, at.LinkTarget, at.err = abi.Absent, "", errLoop
			break
		}
		if rest = strings.TrimSuffix(at.LinkTarget+"/"+rest, "/"); path.IsAbs(at.LinkTarget) {
			from = root
		}
		at = from
	}
	end := *at
	end.diverted = diverted
	d.doubt(d.layer.doubtAt(end.Path))
	return &end, nil
}

// child looks up one name in a folder, or without a folder the root. Rest is what will be asked for next.
func (d *Draft) child(ctx context.Context, folder *spot, name, rest string) (*spot, error) {
	s := &spot{parent: folder, Entry: abi.Entry{Path: name, Kind: abi.Absent}}
	if folder != nil {
		s.Path = strings.TrimSuffix(folder.Path, "/") + "/" + name
		if folder.Kind != abi.Directory {
			s.err = folder.err
			return s, nil
		}
		s.node = d.layer.named(identOf(&folder.Entry), name)
	}
	at := s.Path
	switch {
	case s.node != nil:
		s.Entry = s.node.Entry
	case folder == nil || !folder.made():
		f, known := recall(d.as, &d.as.entries, at)
		if !known {
			learnt, err := d.learn(ctx, strings.TrimSuffix(at, "/")+"/"+strings.TrimLeft(rest, "/"), at)
			if err != nil {
				return nil, err
			}
			f = learnt[at]
		}
		if s.err = f.err; f.err == nil {
			s.Entry, s.written = f.Entry, f.Modified
		}
	}
	s.Path = at
	s.altered = s.exists() && d.dress(&s.Entry)
	return s, nil
}

// dress gives an entry its planned attributes, and reports whether there are any.
func (d *Draft) dress(e *abi.Entry) bool {
	user, group := e.Owner, e.Group
	p, planned := d.layer.inode(identOf(e))
	if planned {
		e.Mode, e.Links, e.Accessed, e.Modified = p.Mode, p.Links, p.Accessed, p.Modified
		e.UID, e.GID, e.Owner, e.Group = p.UID, p.GID, p.Owner, p.Group
	}
	e.Owner, e.Group = d.nameOf(users, e.UID, e.Owner), d.nameOf(groups, e.GID, e.Group)
	return planned || e.Owner != user || e.Group != group
}

// learn asks the real machine about paths and all the folders above them, in one round
// trip. It passes over what is known, but for the last of the paths.
func (d *Draft) learn(ctx context.Context, paths ...string) (map[string]found, error) {
	var ops []transport.Op
	learnt := map[string]found{}
	for i, name := range paths {
		for at := tidy(name); path.IsAbs(at); at = path.Dir(at) {
			_, asked := learnt[at]
			if _, known := recall(d.as, &d.as.entries, at); asked || known && (at != name || i+1 < len(paths)) {
				break
			}
			learnt[at], ops = found{}, append(ops, &transport.Stat{Path: at})
		}
	}
	if len(ops) == 0 {
		return learnt, nil
	}
	if err := d.ask(ctx, ops...); err != nil {
		return nil, err
	}
	for _, op := range ops {
		stat, _ := op.(*transport.Stat)
		learnt[stat.Path] = found{stat.Entry, stat.Err}
		remember(d.as, &d.as.entries, stat.Path, learnt[stat.Path])
	}
	return learnt, nil
}

// Survey learns at once what will be needed to follow the paths of ops. [Draft.Do] does that for its own.
func (d *Draft) Survey(ctx context.Context, ops []transport.Op) error {
	var paths []string
	walks := !d.layer.bare()
	for _, op := range ops {
		named := pathsOf(op)
		d.Paths, paths = append(d.Paths, named...), append(paths, named...)
		walks = walks || Alters(op) && named != nil && !d.Opaque
	}
	if !walks || d.Windows() {
		return nil
	}
	_, err := d.learn(ctx, append(paths, "")...)
	if lost, ok := errors.AsType[lostError](err); ok {
		return lost.error
	}
	return err
}

func pathsOf(op transport.Op) []string {
	switch op := op.(type) {
	case *transport.Stat:
		return []string{op.Path}
	case *transport.Read:
		return []string{op.Path}
	case *transport.List:
		return []string{op.Path}
	case *transport.Write:
		if op.From != "" {
			return []string{op.Path, op.From}
		}
		return []string{op.Path}
	case *transport.Mkdir:
		return []string{op.Path}
	case *transport.Remove:
		return []string{op.Path}
	case *transport.Link:
		return []string{op.Path}
	case *transport.Change:
		return append([]string{op.Path}, op.More...)
	}
	return nil
}
