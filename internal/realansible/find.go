// Package realansible finds Ansible's own programs, on a PATH where links to
// drover may bear the same names.
package realansible

import (
	"os"
	"os/exec"
	"path/filepath"
)

// Find returns the first program of that name on PATH that is not a drover, or else
// the one that was installed with ansible-galaxy, whose name drover never takes.
func Find(name string) (path string, ok bool) {
	if path, ok = onPath(name); ok {
		return path, true
	}
	galaxy, ok := onPath("ansible-galaxy")
	galaxy, err := filepath.EvalSymlinks(galaxy)
	if !ok || err != nil {
		return "", false
	}
	return program(filepath.Join(filepath.Dir(galaxy), name))
}

func program(path string) (string, bool) {
	if _, err := exec.LookPath(path); err != nil || isDrover(path) {
		return "", false
	}
	return path, true
}

func onPath(name string) (path string, ok bool) {
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		if !filepath.IsAbs(dir) {
			continue // as in os/exec: never a program that the current folder supplies
		}
		if path, ok := program(filepath.Join(dir, name)); ok {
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
