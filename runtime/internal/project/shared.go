package project

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/runtime/internal/lang"
)

// refusePassword also warns, since the message of a task that reads a password is often withheld.
func (p *Project) refusePassword(path string) error {
	if !p.unshared(path) {
		return nil
	}
	err := problem.New("a password lookup's file does not exist, and each slice or launch would make a different password").
		Fix("create the file beforehand, or keep it in a folder that all of them read, and list that in the setting shared_dirs")
	p.refusedPassword.Do(func() { p.options.warn(err.Error()) })
	return lang.Refusal{Err: err}
}

// unshared reports whether a file that this run wrote would be lost to the other
// slices, or to later runs. A transient run's own folder is never shared, and nor is a
// folder that is missing, as one is where it has not been mounted.
func (p *Project) unshared(path string) bool {
	switch {
	case !p.Sliced && !p.options.Transient:
		return false
	case p.options.Transient && within(".", path):
		return true
	}
	return !slices.ContainsFunc(p.Settings.SharedDirs, func(dir string) bool { return within(dir, path) })
}

// within reports whether path, which need not exist, is below a folder that does.
func within(dir, path string) bool {
	folder, err := os.Stat(dir)
	if err != nil {
		return false
	}
	path, _ = filepath.Abs(path) // "" then, which is in no folder
	for ; path != filepath.Dir(path); path = filepath.Dir(path) {
		if resolved, err := filepath.EvalSymlinks(path); err == nil {
			path = resolved
		}
		if info, err := os.Stat(path); err == nil && os.SameFile(info, folder) {
			return true
		}
	}
	return false
}
