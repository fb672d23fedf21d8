// Package place holds the actions that give a file its whole content: copy,
// template and assemble. They differ in where that comes from, and then share
// [placer.place].
package place

import (
	"errors"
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
}

func (p *placer) declare(s *sdk.Spec) {
	s.CheckMode()
	s.Path(&p.dest, "dest", "Where it goes on the target. A directory gets the source under its own name; one written with a final / is made if it is missing.").Required()
	s.Bool(&p.force, "force", "Replace a file that differs. If false, only a missing file is written.").Default(true)
	s.Bool(&p.follow, "follow", "If dest is a link, write what it points to. If false, the file replaces the link.")
	s.Mode(&p.directoryMode, "directory_mode", "The permissions of the directories that are made. Those that exist keep theirs.")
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
	attrs := p.Attrs
	if p.directoryMode != "" {
		attrs.Mode = files.Either(attrs.Mode, p.directoryMode)
	}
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

// A step is what is decided for one file.
type step struct {
	path   string
	write  *abi.Write // nil if the content stays
	change files.Change
	kept   bool // it exists, and force is off
}

func (s *step) ops() []abi.Op {
	if s.write != nil {
		return append([]abi.Op{s.write}, s.change.Rest()...)
	}
	return s.change.Ops()
}

// plan decides for the file at path, which was found as n by following links.
func (p *placer) plan(src content.Source, path string, n files.Node) (step, error) {
	link := n.LinkTarget != ""
	switch {
	case (n.Exists() || link) && !p.force:
		return step{path: path, kept: true}, nil
	case n.Kind == abi.Directory:
		return step{}, sdk.Errorf("%s is a directory, so a file cannot be written there", path).Fix("remove it, or choose another dest")
	case !n.Exists(), link && !p.follow:
		n.Path = path
		n = n.Fresh(abi.File)
	}
	attrs := p.Attrs
	// As in Ansible, what replaces a file from elsewhere on the target brings its mode.
	if attrs.Mode == files.Preserve || attrs.Mode == "" && src.Remote != "" && n.Checksum != "" && n.Checksum != src.Checksum {
		attrs.Mode = files.Octal(src.Mode)
	}
	change, err := attrs.Plan(n)
	s := step{path: n.Path, change: change}
	if err != nil || n.Checksum == src.Checksum {
		return s, err
	}
	if s.write, err = p.Write(change); err == nil {
		s.write.Content, s.write.From = src.Content, src.Remote
	}
	return s, err
}

// mkdir returns the operation that makes the missing directory n.
func (p *placer) mkdir(n files.Node, mode string) (abi.Op, error) {
	attrs := files.Attrs{Mode: mode, Owner: p.Owner, Group: p.Group}
	change, err := attrs.Plan(n.Fresh(abi.Directory))
	return &abi.Mkdir{Path: n.Path, Attrs: change.Attrs}, err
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
	if seen.probes[0].Entry.Kind == abi.Directory {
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
	r.Set("dest", s.path)
	if s.kept {
		return nil
	}
	r.Set("checksum", src.Checksum)
	if h.Diff {
		if err := showDiff(h, r, s, src, seen.reads[which]); err != nil {
			return err
		}
	}
	ops := s.ops()
	if !node.Exists() && strings.HasSuffix(p.dest, "/") {
		node.Path = p.dest
		mkdir, err := p.mkdir(node, p.directoryMode)
		if err != nil {
			return err
		}
		ops = append([]abi.Op{mkdir}, ops...)
	}
	after := abi.Stat{Path: s.path, Entry: probe.Entry}
	if len(ops) > 0 && !h.Check {
		if err := apply(h, r, s, append(ops, &after)); err != nil {
			return err
		}
	}
	if r.Changed = len(ops) > 0; s.write == nil {
		r.Set("path", s.path)
	}
	files.Describe(r, after.Entry)
	return nil
}

func apply(h *sdk.Host, r *sdk.Result, s step, ops []abi.Op) error {
	if s.write == nil {
		return files.Apply(h, ops...)
	}
	md5 := abi.Inspect{Content: s.write.Content, Checksum: "md5"}
	var summing sdk.Batch // beside the upload, since it takes about as long
	if s.write.From == "" {
		summing = h.Start(&md5)
	}
	if err := files.Apply(h, ops...); err != nil {
		if errors.Is(s.write.Err, abi.ErrNotFound) && s.write.Validate == nil {
			return sdk.Errorf("Destination directory %s does not exist", files.Dir(s.path)).Fix(`make it first, with the file action's "state: directory"`)
		}
		if rest, ok := strings.CutPrefix(err.Error(), "failed to validate: rc:"); ok {
			code, complaint, _ := strings.Cut(rest, " error:")
			status, _ := strconv.Atoi(code)
			r.Set("exit_status", status)
			r.Set("stderr", complaint)
			return sdk.Errorf("failed to validate")
		}
		return err
	}
	if err := summing.Wait(); err != nil {
		return err
	}
	if s.write.From == "" {
		r.Set("md5sum", md5.Entry.Checksum)
	}
	if s.write.BackupPath != "" {
		r.Set("backup_file", s.write.BackupPath)
	}
	return nil
}

// showDiff adds to r how a step changes a file, which was read as old.
func showDiff(h *sdk.Host, r *sdk.Result, s step, src content.Source, old *abi.Read) error {
	if s.write != nil {
		return src.Diff(h, r, s.path, old)
	}
	if s.change.Needed() {
		r.Diff(s.path, s.change.Before, s.change.After)
	}
	return nil
}
