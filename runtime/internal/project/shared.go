package project

import (
	"os"
	"path/filepath"
	"slices"
)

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
