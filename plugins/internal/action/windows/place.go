package windows

import (
	"cmp"
	"strings"

	"github.com/drover-run/drover/plugins/internal/content"
	"github.com/drover-run/drover/plugins/internal/winpath"
	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

// A placer puts content at a destination, for win_copy and win_template.
type placer struct {
	dest          string
	force, backup bool
}

func (p *placer) declare(s *sdk.Spec) {
	s.Platform(abi.Windows)
	s.CheckMode()
	s.Path(&p.dest, "dest", `Where it goes on the target. With a final \ or / it is a directory, which is made if it is missing.`).Required()
	s.Bool(&p.force, "force", "Replace a file that differs. If false, only a missing file is written.").Default(true)
	s.Bool(&p.backup, "backup", "Keep the old file beside the new one, under a name with the time in it.")
	s.Returns("dest", "Where it went.")
	s.Returns("operation", "file_copy or folder_copy.")
	s.Returns("checksum", "A file's SHA-1. Also its size and original_basename.")
	s.Returns("backup_file", "The old file's copy, if one was made.")
}

// A placement is a file or directory that is wanted at a path.
type placement struct {
	src      content.Source
	path     string
	required bool   // a directory that must be there already
	op       abi.Op // what it takes, if anything
}

var folder = content.Source{Entry: abi.Entry{Kind: abi.Directory}}

// plan returns nil if there is nothing to do. Found was reached by following links.
func (p *placer) plan(want placement, found abi.Entry) (abi.Op, error) {
	exists := found.Kind != abi.Absent
	switch isFolder := want.src.Kind == abi.Directory; {
	case isFolder && found.Kind == abi.Directory:
		return nil, nil
	case isFolder && exists:
		return nil, sdk.Errorf("%s is a file, where a directory is needed", want.path).Fix("remove it, or choose another dest")
	case isFolder && want.required:
		return nil, sdk.Errorf("Destination directory '%s' does not exist", want.path).Fix(`make it first, with win_file's "state: directory"`)
	case isFolder:
		return &abi.Mkdir{Path: want.path}, nil
	case found.Kind == abi.Directory:
		return nil, sdk.Errorf("%s is a directory, so a file cannot be written there", want.path).Fix(`to put the file in it, end dest with \`)
	case exists && (!p.force || found.Checksum == want.src.Checksum):
		return nil, nil
	}
	write := &abi.Write{Path: cmp.Or(found.Resolved, want.path), Content: want.src.Content, From: want.src.Remote, Backup: p.backup}
	if !p.force {
		write.If = &abi.Unchanged{}
	}
	return write, nil
}

// settle observes in one round trip, and changes in another.
func (p *placer) settle(h *sdk.Host, r *sdk.Result, wanted []placement) error {
	if err := winpath.Check(p.dest); err != nil {
		return err
	}
	looks := make([]abi.Stat, len(wanted))
	var ops []abi.Op
	for i, want := range wanted {
		if looks[i] = (abi.Stat{Path: want.path, Follow: true}); p.force {
			looks[i].Checksum = "sha1"
		}
		ops = append(ops, &looks[i])
	}
	if err := h.Do(ops...); err != nil {
		return err
	}
	ops = nil
	for i := range wanted {
		op, err := p.plan(wanted[i], looks[i].Entry)
		if err != nil {
			return err
		}
		if wanted[i].op = op; op != nil {
			ops = append(ops, op)
		}
	}
	if h.Diff {
		if err := showDiffs(h, r, wanted); err != nil {
			return err
		}
	}
	err := h.Apply(nil, ops...)
	r.Changed = len(ops) > 0 && ops[0].Result().Err == nil
	return err
}

func showDiffs(h *sdk.Host, r *sdk.Result, wanted []placement) error {
	var written []placement
	var reads []abi.Op
	for _, want := range wanted {
		if _, ok := want.op.(*abi.Write); ok {
			written, reads = append(written, want), append(reads, content.Old(want.path))
		}
	}
	_ = h.Do(reads...) // a file that is new cannot be read
	for i, want := range written {
		if err := want.src.Diff(h, r, want.path, reads[i].(*abi.Read)); err != nil {
			return err
		}
	}
	return nil
}

// placeFile puts one file at dest, or in it.
func (p *placer) placeFile(h *sdk.Host, r *sdk.Result, src content.Source) error {
	dir, name := winpath.Split(p.dest)
	path := p.dest
	if name == "" && dir != "" {
		if src.Path == "" {
			return sdk.Errorf("dest must be a file if content is defined").Fix("end dest with the file's name")
		}
		if err := checkName(src.Path); err != nil {
			return err
		}
		path = winpath.Join(p.dest, src.Path)
	}
	// In check mode, an earlier task may only have pretended to make the directory.
	wanted := []placement{{src: folder, path: cmp.Or(dir, "."), required: name != "" && !h.Check}, {src: src, path: path}}
	if err := p.settle(h, r, wanted); err != nil {
		return err
	}
	r.Set("operation", "file_copy")
	r.Set("dest", path)
	r.Set("original_basename", cmp.Or(src.Path, name))
	write, written := wanted[1].op.(*abi.Write)
	if written || p.force { // otherwise the file was not looked into
		r.Set("checksum", src.Checksum)
		r.Set("size", src.Size)
	}
	if written && write.BackupPath != "" {
		r.Set("backup_file", write.BackupPath)
	}
	return nil
}

// placeTree puts a tree in dest, below the given name if there is one.
func (p *placer) placeTree(h *sdk.Host, r *sdk.Result, name string, tree []content.Source) error {
	wanted, err := p.layOut(name, tree)
	if err != nil {
		return err
	}
	r.Set("operation", "folder_copy")
	r.Set("dest", p.dest)
	return p.settle(h, r, wanted)
}

// layOut finds each member of a tree its path. It refuses a tree that Windows cannot
// hold, of which one file would overwrite another, or vanish.
func (p *placer) layOut(name string, tree []content.Source) ([]placement, error) {
	root := p.dest
	if name != "" && name != "." {
		if err := checkName(name); err != nil {
			return nil, err
		}
		root = winpath.Join(root, name)
	}
	wanted := []placement{{src: folder, path: root}}
	taken := make(map[string]string, len(tree))
	for _, src := range tree {
		if src.Kind != abi.File && src.Kind != abi.Directory {
			return nil, sdk.Errorf("%s in src is a %s, which cannot be copied to Windows", src.Path, src.Kind).
				Fix("remove it or, if it is a link to something, let local_follow be true")
		}
		if err := checkName(src.Path[strings.LastIndexByte(src.Path, '/')+1:]); err != nil {
			return nil, err
		}
		folded := strings.ToUpper(src.Path)
		if other, clash := taken[folded]; clash {
			return nil, sdk.Errorf("%s and %s in src would be one file on Windows", other, src.Path).Fix("rename one of them")
		}
		taken[folded] = src.Path
		wanted = append(wanted, placement{src: src, path: winpath.Join(root, src.Path)})
	}
	return wanted, nil
}

func checkName(name string) error {
	if winpath.ValidName(name) {
		return nil
	}
	return sdk.Errorf("Windows does not allow the name %q", name).Fix("rename it in src")
}
