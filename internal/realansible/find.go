// Package realansible finds Ansible's own programs, on a PATH where links to
// drover may bear the same names.
package realansible

import (
	"os"
	"os/exec"
	"path/filepath"
)

// Find returns the first program of that name on PATH that is not a drover.
func Find(name string) (path string, ok bool) {
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		if !filepath.IsAbs(dir) {
			continue // as in os/exec: never a program that the current folder supplies
		}
		if path, err := exec.LookPath(filepath.Join(dir, name)); err == nil && !isDrover(path) {
			return path, true
		}
	}
	return "", false
}

// isDrover recognises a link to a drover, and this very program under any name.
func isDrover(path string) bool {
	if target, err := filepath.EvalSymlinks(path); err == nil && filepath.Base(target) == "drover" {
		return true
	}
	self, err := os.Executable()
	if err != nil {
		return false
	}
	a, errA := os.Stat(self)
	b, errB := os.Stat(path)
	return errA == nil && errB == nil && os.SameFile(a, b)
}
