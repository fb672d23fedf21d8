package place

import (
	"cmp"
	"slices"

	"github.com/drover-run/drover/plugins/internal/content"
	"github.com/drover-run/drover/plugins/internal/files"
	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

// A step is what is decided for one file.
type step struct {
	path   string
	write  *abi.Write // nil if the content stays
	change files.Change
	usual  bool // it is new, and gets the umask's mode even under a default ACL
	kept   bool // it exists, and force is off
}

func (s *step) ops() []abi.Op {
	if s.write == nil {
		return s.change.Ops()
	}
	return slices.Concat([]abi.Op{s.write}, s.chmod(), s.change.Rest())
}

func (s *step) chmod() []abi.Op {
	if !s.usual {
		return nil
	}
	chmod := files.Utility(s.path, nil, "chmod", files.Usual)
	chmod.Incidental = true // a plan gives a new file that mode anyway
	return []abi.Op{chmod}
}

// plan decides for the file at path, which was found as n by following links.
func (p *placer) plan(src content.Source, path string, n files.Node) (step, error) {
	link, occupied := n.LinkTarget != "", n.Exists() || n.LinkTarget != ""
	if !p.follow || !n.Exists() {
		n.Path = path
	}
	switch {
	case !p.force && (n.Exists() || link && !p.follow && !p.detailed):
		return step{path: n.Path, kept: true}, nil
	case n.Kind == abi.Directory:
		return step{}, sdk.Errorf("%s is a directory, so a file cannot be written there", path).Fix("remove it, or choose another dest")
	case !n.Exists(), link && !p.follow:
		n = n.Fresh(abi.File)
	case n.Kind == abi.CharDevice, n.Kind == abi.BlockDevice:
		return step{}, sdk.Errorf("%s is a device, which a file would replace", n.Path).Fix("choose another dest, or leave follow out to replace a link")
	}
	attrs, writes, fresh := p.Attrs, n.Checksum != src.Checksum, n.IsFresh()
	if attrs.Mode == files.Preserve {
		attrs.Mode = files.Octal(src.Mode)
	}
	// A copy from elsewhere on the target keeps nothing of what it replaces, and then brings its own mode.
	anew := writes && src.Remote != "" && p.detailed
	if anew {
		if n = n.Fresh(abi.File); occupied {
			n.Mode = src.Mode
		}
		attrs.Mode = cmp.Or(attrs.Mode, files.Octal(attrs.KeptMode(n.Entry)))
	}
	change, err := attrs.Plan(n)
	s := step{path: n.Path, change: change, usual: fresh && attrs.Mode == ""}
	if err != nil || !writes {
		return s, err
	}
	if s.write, err = p.Write(change); err != nil {
		return s, err
	}
	s.write.Content, s.write.From = src.Content, src.Remote
	if anew {
		s.write.Anew, s.write.Attrs.Accessed, s.write.Attrs.Modified = true, src.Accessed, src.Modified
	}
	return s, nil
}

// folderAttrs are the attributes of a directory that the task makes.
func (p *placer) folderAttrs() *files.Attrs {
	attrs := p.Attrs
	attrs.Mode = p.directoryMode
	return &attrs
}

// mkdirs returns the operations that make missing directories. If their attributes
// depend on what they inherit, it makes them itself.
func (p *placer) mkdirs(h *sdk.Host, paths ...string) (ops []abi.Op, err error) {
	attrs := p.folderAttrs()
	if !attrs.Absolute() && len(paths) > 0 {
		return nil, attrs.MakeDirectories(h, paths...)
	}
	change, err := attrs.Plan(files.Node{}.Fresh(abi.Directory))
	for _, path := range paths {
		ops = append(ops, &abi.Mkdir{Path: path, Attrs: change.Attrs})
	}
	return ops, err
}
