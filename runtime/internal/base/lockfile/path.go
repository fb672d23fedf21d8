package lockfile

import (
	"os"
	"path/filepath"

	"github.com/drover-run/drover/internal/localpath"
)

// Path returns where a file that the lock names is. A relative one starts at the lock's
// folder, and its .. leads where it would in a shell there.
func (l *Lock) Path(file string) string {
	switch {
	case filepath.IsAbs(file):
		return file
	case !filepath.IsLocal(file):
		if dir, err := filepath.EvalSymlinks(l.dir); err == nil {
			return filepath.Join(dir, file)
		}
	}
	return filepath.Join(l.dir, file)
}

// Relative returns how the lock names a file that exists, so that the two can move together.
func (l *Lock) Relative(path string) (string, error) {
	dir, err := physical(l.dir)
	if err != nil {
		return "", err
	}
	// The way as it was typed keeps the links in it, which may be what moves along.
	if typed, err := localpath.Abs(path); err == nil {
		if file, err := filepath.Rel(dir, typed); err == nil && filepath.IsLocal(file) && l.Is(file, path) {
			return file, nil
		}
	}
	parent, name := filepath.Split(path)
	if parent, err = physical(parent + "."); err != nil {
		return "", err
	}
	return filepath.Rel(dir, filepath.Join(parent, name))
}

// Is reports whether a file that the lock names is the one at path.
func (l *Lock) Is(file, path string) bool {
	a, err := os.Stat(l.Path(file))
	if err != nil {
		return false
	}
	b, err := os.Stat(path)
	return err == nil && os.SameFile(a, b)
}

func physical(dir string) (string, error) {
	dir, err := filepath.EvalSymlinks(dir)
	if err != nil {
		return "", err
	}
	return localpath.Abs(dir)
}
