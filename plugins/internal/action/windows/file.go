package windows

import (
	_ "embed"
	"strings"

	"github.com/drover-run/drover/plugins/internal/winpath"
	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

//go:embed touch.ps1
var touchScript string

type file struct{ path, state string }

func (f *file) Declare(s *sdk.Spec) {
	s.Doc("Makes a directory on Windows, touches a file, or removes either.")
	s.Platform(abi.Windows)
	s.CheckMode()
	s.Path(&f.path, "path", "The file or directory.").Required().Aliases("dest", "name")
	s.String(&f.state, "state", "file only checks that it is one. touch makes an empty file, or sets the times of what is there. "+
		"Without a state, a missing path is made as a directory, unless its name has an extension.").
		Choices("absent", "directory", "file", "touch")
}

func (f *file) Run(h *sdk.Host, r *sdk.Result) error {
	if err := winpath.Check(f.path); err != nil {
		return err
	}
	// A link is removed itself, even one that points nowhere.
	look := abi.Stat{Path: f.path, Follow: f.state != "absent"}
	if err := h.Do(&look); err != nil {
		return err
	}
	op, err := f.plan(look.Entry.Kind)
	if op == nil {
		return err
	}
	if err := h.Apply(r, op); err != nil {
		return err
	}
	if h.Diff {
		r.Diff(f.path, abi.DictOf("state", string(look.Entry.Kind)), abi.DictOf("state", f.goal(look.Entry.Kind)))
	}
	return nil
}

// goal returns the state that is meant.
func (f *file) goal(found abi.FileKind) string {
	switch {
	case f.state != "":
		return f.state
	case found != abi.Absent:
		return string(found)
	case strings.Contains(winpath.Base(f.path), "."):
		return "file"
	}
	return "directory"
}

// plan returns nil if there is nothing to do.
func (f *file) plan(found abi.FileKind) (abi.Op, error) {
	switch goal := f.goal(found); {
	case goal == string(found):
		return nil, nil
	case goal == "touch":
		return &abi.PowerShell{Script: touchScript, Params: abi.DictOf("Path", f.path)}, nil
	case goal == "absent" && winpath.IsRoot(f.path):
		return nil, sdk.Errorf("path %s is a whole drive or share, and will not be removed", f.path).Fix("check the variables that it is made of")
	case goal == "absent":
		return &abi.Remove{Path: f.path}, nil
	case found != abi.Absent:
		return nil, sdk.Errorf("path %s is not a %s", f.path, goal).Fix(`remove it first, with "state: absent"`)
	case goal == "file":
		return nil, sdk.Errorf("path %s will not be created", f.path).Fix(`use "state: touch" or "state: directory", or win_copy`)
	}
	return &abi.Mkdir{Path: f.path}, nil
}
