// Package place holds the actions that give a file its whole content: copy,
// template and assemble. They differ in where that comes from, and then share
// [placer.place].
package place

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/drover-run/drover/plugins/internal/content"
	"github.com/drover-run/drover/plugins/internal/files"
	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

// Plugins lists this package's plugins, for a module to register.
var Plugins = []sdk.Plugin{
	sdk.Action[copier]("ansible.builtin.copy"),
	sdk.Action[template]("ansible.builtin.template"),
	sdk.Action[assemble]("ansible.builtin.assemble"),
}

// A placer puts content at a destination.
type placer struct {
	files.Editor
	dest, directoryMode string
	follow, force       bool
	origin              string // the source, as results name it
	checksum            string // that the source must have, if it is written
	detailed            bool   // results tell as much in check mode, and without a change, as after one
}

func (p *placer) declare(s *sdk.Spec) {
	s.CheckMode()
	s.Path(&p.dest, "dest", "Where it goes on the target. A directory gets the source under its own name; one written with a final / is made if it is missing.").Required()
	s.Bool(&p.force, "force", "Replace a file that differs. If false, only a missing file is written.").Default(true)
	s.Bool(&p.follow, "follow", "If dest is a link, write what it points to. If false, the file replaces the link.")
	s.Mode(&p.directoryMode, "directory_mode", "The permissions of the directories that are made, and of those in a tree on the controller that hold no file.")
	s.String(&p.checksum, "checksum", "The SHA-1 that the source must have.")
	p.Declare(s)
	declareReturns(s)
}

func declareReturns(s *sdk.Spec) {
	s.Returns("dest", "The file's path. Also its mode, owner, group, uid, gid, size and state.")
	s.Returns("checksum", "Its SHA-1. When it was written, also md5sum.")
	s.Returns("backup_file", "The old file's copy, if one was made.")
}

// A sighting is the observation of a destination. Until it is made, there is no
// telling whether dest is the file or its directory, so it covers both.
type sighting struct {
	probes []*files.Probe
	reads  []*abi.Read // for a diff
}

func (p *placer) sight(h *sdk.Host, name string) (sighting, []abi.Op) {
	paths := []string{p.dest}
	switch {
	case name != "" && strings.HasSuffix(p.dest, "/"):
		paths[0] += name
	case name != "":
		paths = append(paths, p.dest+"/"+name)
	}
	return p.sightAll(h, paths)
}

func (p *placer) sightAll(h *sdk.Host, paths []string) (sighting, []abi.Op) {
	_ = p.Foresee(h) // without it a plan is only more doubtful
	attrs := p.Attrs
	if p.detailed {
		attrs.Mode = files.Usual
	}
	attrs.Mode = files.Either(attrs.Mode, p.directoryMode)
	s := sighting{probes: attrs.Probes(true, paths...)}
	for _, probe := range s.probes {
		if p.force {
			probe.Checksum = "sha1"
		}
	}
	ops := files.Ops(s.probes...)
	if h.Diff {
		for _, path := range paths {
			s.reads = append(s.reads, content.Old(path))
			ops = append(ops, s.reads[len(s.reads)-1])
		}
	}
	return s, ops
}

// place observes dest and puts one file there.
func (p *placer) place(h *sdk.Host, r *sdk.Result, src content.Source) error {
	seen, ops := p.sight(h, src.Path)
	_ = h.Do(ops...) // settle looks at the errors that matter
	return p.settle(h, r, src, seen)
}

// settle is the rest of place, for a caller that has made the observation.
func (p *placer) settle(h *sdk.Host, r *sdk.Result, src content.Source, seen sighting) error {
	which := 0
	if e := seen.probes[0].Entry; e.Kind == abi.Directory {
		if e.LinkTarget != "" && !p.force && !p.follow && !p.detailed {
			p.spare(r, p.dest) // the link itself is what exists
			return nil
		}
		which = len(seen.probes) - 1
	}
	probe := seen.probes[which]
	node := probe.Node()
	switch {
	case probe.Err != nil:
		return sdk.Errorf("Destination %s is not accessible: %v", probe.Path, probe.Err)
	case src.Path == "" && (node.Kind == abi.Directory || strings.HasSuffix(p.dest, "/")):
		return sdk.Errorf("can not use content with a dir as dest").Fix("end dest with the file's name")
	}
	s, err := p.plan(src, probe.Path, node)
	if err != nil {
		return err
	}
	if s.kept {
		p.spare(r, s.path)
		if !p.detailed {
			return nil
		}
		return p.describe(h, r, s.path, probe.Entry)
	}
	if s.write != nil && !h.Check || src.Remote != "" {
		if err := p.verify(r, src); err != nil {
			return err
		}
	}
	if h.Diff {
		if err := p.showDiff(h, r, s, src, seen.reads[which]); err != nil {
			return err
		}
	}
	ops, now := s.ops(), abi.Stat{Path: s.path, Entry: probe.Entry}
	if len(ops) > 0 {
		if !node.Exists() && strings.HasSuffix(p.dest, "/") {
			folders, err := p.mkdirs(h, files.Dir(s.path))
			if err != nil {
				return err
			}
			ops = slices.Concat(folders, ops)
		}
		if err := p.apply(h, r, s, append(ops, &now)); err != nil {
			return err
		}
	}
	switch r.Changed = len(ops) > 0; {
	case s.write == nil && !p.detailed:
		r.Set("path", s.path)
	case h.Check && !p.detailed:
		return nil
	default:
		r.Set("src", p.origin)
	}
	r.Set("dest", s.path)
	r.Set("checksum", src.Checksum)
	return p.describe(h, r, s.path, now.Entry)
}

// spare gives the result of a task that finds a file, and may not replace it.
func (p *placer) spare(r *sdk.Result, path string) {
	r.Set("src", p.origin)
	if r.Set("dest", p.dest); p.detailed {
		r.Set("dest", path)
		r.Set("msg", "file already exists")
	}
}

// describe tells of path itself, which was seen as e by following links.
func (p *placer) describe(h *sdk.Host, r *sdk.Result, path string, e abi.Entry) (err error) {
	if e.Kind == abi.Absent {
		return nil
	}
	self := abi.Stat{Path: path, Entry: e}
	if e.LinkTarget != "" && !p.follow {
		err = h.Do(&self)
	}
	files.Describe(r, self.Entry)
	return err
}

func (p *placer) verify(r *sdk.Result, src content.Source) error {
	if p.checksum == "" || strings.EqualFold(p.checksum, src.Checksum) {
		return nil
	}
	r.Set("checksum", src.Checksum)
	r.Set("expected_checksum", p.checksum)
	return sdk.Errorf("Copied file does not match the expected checksum. Transfer failed.").Fix("check the source, or correct checksum")
}

func (p *placer) apply(h *sdk.Host, r *sdk.Result, s step, ops []abi.Op) error {
	if s.write == nil {
		return files.Apply(h, ops...)
	}
	md5 := abi.Inspect{Content: s.write.Content, Checksum: "md5"}
	var summing sdk.Batch                    // beside the upload, since it takes about as long
	summed := s.write.From == "" && !h.Check // check mode's result has no md5sum
	if summed {
		summing = h.Start(&md5)
	}
	if err := p.Commit(h, ops...); err != nil {
		if errors.Is(s.write.Err, abi.ErrNotFound) && s.write.Validate == nil {
			return sdk.Errorf("Destination directory %s does not exist", files.Dir(s.path)).Fix(`make it first, with the file action's "state: directory"`)
		}
		if rest, ok := strings.CutPrefix(err.Error(), "failed to validate: rc:"); ok {
			code, _, _ := strings.Cut(rest, " error:")
			status, _ := strconv.Atoi(code)
			r.Set("exit_status", status)
			r.Set("stdout", s.write.Stdout)
			r.Set("stderr", s.write.Stderr)
			return sdk.Errorf("failed to validate")
		}
		return err
	}
	if err := summing.Wait(); err != nil {
		return err
	}
	if summed {
		r.Set("md5sum", md5.Entry.Checksum)
	}
	if s.write.BackupPath != "" {
		r.Set("backup_file", s.write.BackupPath)
	}
	return nil
}

// showDiff adds to r how a step changes a file, which was read as old.
func (p *placer) showDiff(h *sdk.Host, r *sdk.Result, s step, src content.Source, old *abi.Read) error {
	if s.write == nil {
		name := abi.DictOf("path", s.path)
		r.Set("diff", abi.DictOf("before", append(name, s.change.Before...), "after", append(name, s.change.After...)))
		return nil
	}
	if err := src.Diff(h, r, s.path, old); err != nil {
		return err
	}
	diffs, _ := r.At("diff").([]abi.Dict)
	diff := &diffs[len(diffs)-1]
	if diff.Set("after_header", cmp.Or(p.origin, s.path)); errors.Is(old.Err, abi.ErrNotFound) {
		*diff = slices.DeleteFunc(*diff, func(pair abi.Pair) bool { return pair.Key == "before_header" })
	}
	return nil
}
