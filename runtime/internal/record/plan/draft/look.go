package draft

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/drover-run/drover/sdk/abi"
	"github.com/drover-run/drover/transport"
)

// look answers a look from the draft, or passes it on. The error is that of a target which does not answer.
func (d *Draft) look(ctx context.Context, op transport.Op) (err error) {
	switch op := op.(type) {
	case *transport.Stat:
		err = d.stat(ctx, op)
	case *transport.Read:
		err = d.read(ctx, op)
	case *transport.List:
		err = d.list(ctx, op)
	case *transport.Glob:
		err = d.glob(ctx, op)
	case *transport.Expand:
		d.expand(op)
	case *abi.Foresee:
		d.foresee(op)
	case *transport.Exec:
		if !op.Incidental {
			d.runs(append([]string{op.Script, op.Dir}, op.Argv...)...)
		}
		d.forward(op, nil)
	case *transport.Write:
		if op.From != "" {
			d.runs(op.From)
		}
		d.forward(op, nil)
	case *transport.Mkdir:
		d.forward(op, nil)
	default:
		d.runs()
		d.forward(op, nil)
	}
	if lost, ok := errors.AsType[lostError](err); ok {
		return lost.error
	} else if err != nil {
		op.Result().Err = err
	}
	return nil
}

// locate is walk for a look. It gives nil where the real machine's answer is the draft's too.
func (d *Draft) locate(ctx context.Context, name string, follow bool) (*spot, error) {
	if d.doubt(d.layer.doubtAt(tidy(name))); d.layer.bare() || d.Windows() {
		return nil, nil
	}
	s, err := d.walk(ctx, name, follow)
	if err != nil || s.real() {
		return nil, err
	}
	return s, nil
}

func (d *Draft) missed(missing bool) {
	if missing {
		d.rests(Surroundings)
	}
}

// madeUp are the keys of results that tell of a planned file what only the real one can.
var madeUp = []string{
	"inode", "dev", "atime", "mtime", "ctime", "blocks", "block_size", "disk_usage_bytes",
	"mimetype", "charset", "version", "attributes", "attr_flags", "secontext", "selinux_context",
}

func (d *Draft) unknown(keys ...string) {
	for _, key := range keys {
		if !slices.Contains(d.Unknown, key) {
			d.Unknown = append(d.Unknown, key)
		}
	}
}

func (d *Draft) stat(ctx context.Context, op *transport.Stat) error {
	self, err := d.locate(ctx, op.Path, false)
	if err != nil {
		return err
	}
	end, err := d.locate(ctx, op.Path, true)
	switch {
	case err != nil:
		return err
	case self == nil && end == nil:
		d.forward(op, func() { d.missed(op.Entry.Kind == abi.Absent) })
		return nil
	}
	if self, err = d.walk(ctx, op.Path, false); err != nil {
		return err
	}
	s, err := d.describe(ctx, self, op.Follow, &op.Entry)
	if op.Entry.Path = op.Path; err == nil && op.Checksum != "" && s.Kind == abi.File {
		op.Entry.Checksum, err = d.checksum(ctx, s, op.Checksum)
	}
	return err
}

// describe fills in the entry of a spot, or with follow of where it leads, and returns that spot.
func (d *Draft) describe(ctx context.Context, s *spot, follow bool, e *abi.Entry) (_ *spot, err error) {
	end := s
	if s.Kind == abi.Symlink {
		if end, err = d.walk(ctx, s.Path, true); err != nil {
			return nil, err
		}
	}
	link := s.LinkTarget
	if follow {
		s = end
	}
	*e = s.Entry
	if !s.exists() {
		*e = abi.Entry{Kind: abi.Absent}
	}
	d.missed(!s.exists())
	if e.LinkTarget, e.Resolved = link, ""; link != "" {
		e.Resolved = end.Path
	}
	switch {
	case !end.exists():
		e.Access = 0
	case end.altered:
		me, err := d.self(ctx)
		if err != nil {
			return nil, err
		}
		e.Access = me.access(&end.Entry)
	default:
		e.Access = end.Access
	}
	if s.exists() && s.made() {
		d.unknown(madeUp...)
	}
	if e.UID < 0 {
		d.unknown("uid")
	}
	if e.GID < 0 {
		d.unknown("gid")
	}
	if errors.Is(s.err, errLoop) {
		return s, nil // a real look takes that for a missing path too
	}
	return s, s.err
}

func missing(name string) error { return fmt.Errorf("%s: %w", name, abi.ErrNotFound) }

func (d *Draft) read(ctx context.Context, op *transport.Read) error {
	d.rests(Contents)
	s, err := d.locate(ctx, op.Path, true)
	if d.Sources = append(d.Sources, tidy(op.Path)); s != nil {
		d.Sources = append(d.Sources, s.Path)
	}
	switch {
	case err != nil:
		return err
	case s == nil:
		d.forward(op, func() { d.missed(op.Err != nil) })
		return nil
	case !s.exists():
		d.missed(true)
		return missing(op.Path)
	case s.Kind == abi.Directory:
		return fmt.Errorf("%s is a directory", op.Path)
	}
	c := contentOf(s)
	if c.data == nil {
		there := &transport.Read{Read: abi.Read{Path: c.at, Limit: op.Limit}, To: op.To}
		d.forward(there, func() { op.Err = there.Err })
		return nil
	}
	if op.Limit > 0 && s.Size > op.Limit {
		return abi.ErrTooLarge
	}
	r, err := c.data.Open()
	if err != nil {
		return err
	}
	defer r.Close()
	_, err = io.Copy(op.To, r)
	return err
}

// glob asks the real machine, leaves out what is gone, and adds what is planned.
func (d *Draft) glob(ctx context.Context, op *transport.Glob) error {
	fixed, wild := fixedPart(op.Pattern)
	if d.doubt(d.layer.doubtAt(tidy(fixed))); wild {
		d.rests(Surroundings)
		d.doubt(d.layer.doubtOf(func(path string) bool { return matches(op.Pattern, path) }))
	}
	if d.layer.bare() || d.Windows() {
		d.forward(op, func() { d.missed(len(op.Paths) == 0) })
		return nil
	}
	candidates := []string{op.Pattern}
	if wild {
		base, err := d.walk(ctx, fixed+".", true)
		if err != nil {
			return err
		}
		if candidates, err = d.candidates(ctx, base.Path, op.Pattern[len(fixed):]); err != nil {
			return err
		}
		for i, name := range candidates {
			candidates[i] = fixed + name
		}
	}
	if _, err := d.learn(ctx, append(slices.Clip(candidates), "")...); err != nil {
		return err
	}
	op.Paths = nil
	for _, name := range candidates {
		s, err := d.walk(ctx, name, false)
		if err != nil {
			return err
		}
		if s.exists() {
			op.Paths = append(op.Paths, name)
		}
	}
	d.missed(len(op.Paths) == 0)
	return nil
}

// fixedPart returns the folder before a pattern's first wildcard, or all of a pattern that has none.
func fixedPart(pattern string) (fixed string, wild bool) {
	if i := strings.IndexAny(pattern, `*?[\`); i >= 0 {
		return pattern[:strings.LastIndexByte(pattern[:i], '/')+1], true
	}
	return pattern, false
}

// candidates returns the real and the planned paths that match a pattern in a folder, from that folder.
func (d *Draft) candidates(ctx context.Context, folder, pattern string) ([]string, error) {
	folder = strings.TrimSuffix(folder, "/") + "/"
	there := &transport.Glob{Pattern: strings.NewReplacer("[", "[[]", "*", "[*]", "?", "[?]").Replace(folder) + pattern}
	if err := d.flush(ctx); err != nil {
		return nil, lostError{err}
	}
	if err := d.ask(ctx, there); err != nil {
		return nil, err
	}
	var names []string
	for _, name := range there.Paths {
		names = append(names, strings.TrimPrefix(name, folder))
	}
	for name := range d.layer.paths {
		if name, inside := strings.CutPrefix(name, folder); inside && matches(pattern, name) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names), there.Err
}

// matches is a shell's matching, in which only a dot matches the dot that begins a name.
func matches(pattern, name string) bool {
	return slices.EqualFunc(strings.Split(pattern, "/"), strings.Split(name, "/"), func(pattern, name string) bool {
		ok, _ := path.Match(strings.ReplaceAll(pattern, "[!", "[^"), name) // what is no pattern matches nothing
		return ok && (!strings.HasPrefix(name, ".") || strings.HasPrefix(pattern, "."))
	})
}

// expand knows the homes of planned users.
func (d *Draft) expand(op *transport.Expand) {
	first, _, _ := strings.Cut(op.Text, "/")
	name, isHome := strings.CutPrefix(first, "~")
	n, noted := d.layer.note(notePrefix[users] + name)
	if fields := strings.Split(n.text, ":"); isHome && noted && len(fields) > 5 {
		d.doubt(n.doubt)
		rest := &transport.Expand{Expand: abi.Expand{Text: op.Text[len(first):]}, Env: op.Env}
		d.forward(rest, func() { op.Expanded, op.Err = fields[5]+rest.Expanded, rest.Err })
		return
	}
	d.forward(op, nil)
}
