// Package rare holds the filters of ansible.builtin that few playbooks use. It
// is part of the extras module.
package rare

import (
	"slices"
	"strings"

	"github.com/drover-run/drover/plugins/internal/filter/internal/input"
	"github.com/drover-run/drover/plugins/internal/winpath"
	"github.com/drover-run/drover/sdk"
)

// Plugins are this package's filters.
var Plugins = []sdk.Plugin{
	sdk.Filter[commonpath]("ansible.builtin.commonpath"),
	sdk.Filter[winBasename]("ansible.builtin.win_basename"),
	sdk.Filter[winDirname]("ansible.builtin.win_dirname"),
	sdk.Filter[winSplitdrive]("ansible.builtin.win_splitdrive"),
	sdk.Filter[humanReadable]("ansible.builtin.human_readable"),
	sdk.Filter[humanToBytes]("ansible.builtin.human_to_bytes"),
}

type commonpath struct{}

func (commonpath) Declare(s *sdk.Spec) {
	s.Doc("The longest path that each of a list's paths starts with.")
}

func (commonpath) Apply(v any) (any, error) {
	paths, err := input.Texts(v)
	if err != nil {
		return nil, err
	}
	names := func(path string) []string {
		return slices.DeleteFunc(strings.Split(path, "/"), func(name string) bool { return name == "" || name == "." })
	}
	common, absolute := names(paths[0]), strings.HasPrefix(paths[0], "/")
	for _, path := range paths[1:] {
		if strings.HasPrefix(path, "/") != absolute {
			return nil, sdk.Errorf("the paths must be all absolute or all relative")
		}
		other, shared := names(path), 0
		for shared < min(len(common), len(other)) && common[shared] == other[shared] {
			shared++
		}
		common = common[:shared]
	}
	if absolute {
		return "/" + strings.Join(common, "/"), nil
	}
	return strings.Join(common, "/"), nil
}

func splitWindows(v any) (dir, name string, err error) {
	path, err := input.Text(v)
	dir, name = winpath.Split(path)
	return dir, name, err
}

type winBasename struct{}

func (winBasename) Declare(s *sdk.Spec) { s.Doc("The last name in a Windows path.") }

func (winBasename) Apply(v any) (any, error) {
	_, name, err := splitWindows(v)
	return name, err
}

type winDirname struct{}

func (winDirname) Declare(s *sdk.Spec) { s.Doc("A Windows path without its last name.") }

func (winDirname) Apply(v any) (any, error) {
	dir, _, err := splitWindows(v)
	return dir, err
}

type winSplitdrive struct{}

func (winSplitdrive) Declare(s *sdk.Spec) {
	s.Doc("The drive or share of a Windows path, and the rest.")
}

func (winSplitdrive) Apply(v any) (any, error) {
	path, err := input.Text(v)
	drive, rest := winpath.SplitDrive(path)
	return []string{drive, rest}, err
}
