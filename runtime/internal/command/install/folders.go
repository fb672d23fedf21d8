package install

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/drover-run/drover/runtime/internal/base/lockfile"
)

// A cache is a folder that projects share, with each role or collection under its hash.
// What is read from it is hashed again, so damage there only costs a download.
type cache string

func (c cache) dirOf(sum string) string { return filepath.Join(string(c), sum) }

const scratchPrefix = "scratch-"

func (c cache) scratch() (string, error) {
	if err := os.MkdirAll(string(c), 0o700); err != nil {
		return "", err
	}
	return os.MkdirTemp(string(c), scratchPrefix)
}

// adopt moves a folder from scratch into the cache, and returns its hash.
func (c cache) adopt(dir string) (string, error) {
	sum, err := hashTree(dir)
	if err != nil || os.Rename(dir, c.dirOf(sum)) == nil {
		return sum, err
	}
	if there, err := hashTree(c.dirOf(sum)); err == nil && there == sum {
		return sum, nil
	}
	return sum, errors.Join(os.RemoveAll(c.dirOf(sum)), os.Rename(dir, c.dirOf(sum)))
}

// sweep removes what installs that were killed long ago left behind.
func (c cache) sweep() {
	entries, _ := os.ReadDir(string(c))
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), scratchPrefix) {
			continue
		}
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > 24*time.Hour {
			_ = os.RemoveAll(filepath.Join(string(c), entry.Name()))
		}
	}
}

// A folder is the project's own. Its link current leads to a whole set of roles and
// collections, and one rename puts another set in its place.
type folder struct{ dir, current string }

func folderIn(project string) folder {
	return folder{filepath.Join(project, lockfile.Folder), lockfile.Installed(project)}
}

// holds reports whether the current set is that of the lock, and every piece was found whole there.
func (f folder) holds(lock *lockfile.Lock, pieces []*piece) bool {
	return lock.CheckInstalled() == nil && !slices.ContainsFunc(pieces, func(p *piece) bool {
		if strings.HasPrefix(p.dir, f.current+string(filepath.Separator)) {
			return false
		}
		sum, err := hashTree(filepath.Join(f.current, place(p.kind, p.name)))
		return err != nil || sum != p.pin.SHA256
	})
}

// replace makes pieces the current set. Only one process at a time may call it.
func (f folder) replace(lock *lockfile.Lock, pieces []*piece) error {
	if err := os.MkdirAll(f.dir, 0o777); err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(f.dir, ".gitignore"), []byte("*\n"), 0o666); err != nil {
		return err
	}
	defer f.sweep()
	set, err := os.MkdirTemp(f.dir, lock.SetPrefix())
	if err != nil {
		return err
	}
	_, err = inParallel(pieces, func(p *piece) (struct{}, error) {
		return struct{}{}, os.CopyFS(filepath.Join(set, place(p.kind, p.name)), os.DirFS(p.dir))
	})
	if err := errors.Join(err, os.Chmod(set, 0o755), os.Symlink(filepath.Base(set), set+".link")); err != nil {
		return err
	}
	return os.Rename(set+".link", f.current)
}

// sweep removes every set but the current one.
func (f folder) sweep() {
	current, _ := os.Readlink(f.current)
	entries, _ := os.ReadDir(f.dir)
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), filepath.Base(f.current)+"-") && entry.Name() != current {
			_ = os.RemoveAll(filepath.Join(f.dir, entry.Name())) // the next install tries again
		}
	}
}
