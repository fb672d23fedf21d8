package file

import (
	"github.com/drover-run/drover/plugins/internal/files"
	"github.com/drover-run/drover/plugins/internal/foresee"
	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

// created is the effect of touch on a missing path.
func created(_ *sdk.Host, path string) (abi.Op, error) { return &abi.Write{Path: path}, nil }

// removed is the effect of rm.
func removed(_ *sdk.Host, path string) (abi.Op, error) { return &abi.Remove{Path: path}, nil }

// removedIfEmpty is the effect of rmdir.
func removedIfEmpty(h *sdk.Host, path string) (abi.Op, error) {
	list := abi.List{Path: path, Depth: 1, Paged: true}
	err := h.Do(&list)
	if len(list.Entries) > 0 {
		err = notEmpty(path)
	}
	return &abi.Remove{Path: path}, err
}

// touched is the effect of touch on a path that exists.
func (f *file) touched(h *sdk.Host, path string) (abi.Op, error) {
	change := &abi.Change{Path: path, Follow: true}
	if f.accessed.text == now {
		change.Attrs.Accessed = h.Now()
	}
	if f.modified.text == now {
		change.Attrs.Modified = h.Now()
	}
	return change, nil
}

// foresee tells a plan what the task's surveys depend on.
func (f *file) foresee(h *sdk.Host) error {
	if f.accessed.convert != nil || f.modified.convert != nil {
		if err := foresee.Depends(h, foresee.TimeZone); err != nil {
			return err
		}
	}
	return f.Foresee(h)
}

// doubtDetails marks what stat and find cannot tell of paths that a plan changes, even if it does not make them.
func doubtDetails(h *sdk.Host, paths ...string) error {
	planned, err := foresee.Planned(h, paths...)
	if err != nil || len(planned) == 0 {
		return err
	}
	return foresee.Unknown(h, "inode", "dev", "atime", "mtime", "ctime", "blocks", "block_size", "disk_usage_bytes",
		"mimetype", "charset", "version", "attributes", "attr_flags", "selinux_context")
}

// foresee corrects what stat's script said, which knows nothing of a plan's changes.
func (t *stat) foresee(h *sdk.Host, e abi.Entry, said *string) error {
	if e.Kind != abi.Absent {
		return doubtDetails(h, t.path)
	}
	var way []abi.Op
	if t.follow {
		way = append(way, &abi.Stat{Path: t.path})
	}
	for path := t.path; path != files.Dir(path); path = files.Dir(path) {
		way = append(way, &abi.Stat{Path: files.Dir(path)})
	}
	_ = h.Do(way...) // one that cannot be examined is in no one's way
	*said = ""
	for _, op := range way {
		if cause := impasse(h, op.(*abi.Stat)); cause != "" {
			*said = "e " + cause
		}
	}
	return nil
}

// impasse returns why no path can lead through the one that was seen, if it is there.
func impasse(h *sdk.Host, seen *abi.Stat) string {
	const mostLinks = 40 // that Linux follows
	for range mostLinks {
		switch seen.Entry.Kind {
		case "", abi.Absent, abi.Directory:
			return ""
		case abi.Symlink:
			seen = &abi.Stat{Path: files.Join(files.Dir(seen.Path), seen.Entry.LinkTarget)}
			_ = h.Do(seen) // after a failure it has no kind
		default:
			return "Not a directory"
		}
	}
	return "Too many levels of symbolic links"
}
