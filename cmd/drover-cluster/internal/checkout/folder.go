// Package checkout gives each slice its own copy of a project, at the revision that
// its launch pinned.
package checkout

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/drover-run/drover/internal/problem"
)

// A Project can be copied to an empty folder.
type Project interface {
	// Copy copies the pinned revision, or if that is "", the current one, and
	// returns which it was.
	Copy(ctx context.Context, dir, pinned string) (revision string, err error)
}

// A Folder is a project whose revision is a digest of its files.
type Folder string

const maxFolder = 1 << 30

// Copy fails if the folder is no longer, or not here, what was pinned.
func (f Folder) Copy(ctx context.Context, dir, pinned string) (string, error) {
	digest, left := sha256.New(), int64(maxFolder)
	err := fs.WalkDir(os.DirFS(string(f)), ".", func(name string, entry fs.DirEntry, err error) error {
		if err = errors.Join(err, ctx.Err()); err != nil || name == "." {
			return err
		}
		if entry.Name() == ".git" && entry.IsDir() {
			return fs.SkipDir
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		if left -= info.Size(); left < 0 {
			return errors.New("it holds more than 1 GB")
		}
		if f.leadsOut(name, info) {
			return fmt.Errorf("%s is a relative link out of it, which would lead nowhere in a copy", name)
		}
		content, err := copyEntry(filepath.Join(string(f), name), filepath.Join(dir, name), info.Mode())
		// Of the permissions only one counts, as in git, since workers' umasks differ.
		fmt.Fprintf(digest, "%q %v %q\n", name, info.Mode()&(fs.ModeType|0o100), content)
		return err
	})
	if err != nil {
		return "", problem.New("cannot copy the project %s: %w", f, err).Fix("keep only the project's own files there, and let the worker read them")
	}
	revision := fmt.Sprintf("sha256:%x", digest.Sum(nil))
	if pinned != "" && pinned != revision {
		return "", problem.New("the folder %s is not as it was when the launch pinned it", f).
			Fix("keep it the same on all workers, write no logs there, and launch again; or use git")
	}
	return revision, nil
}

// leadsOut reports whether a link works only where the folder is now. A playbook
// would run without a word if such a link were its group_vars.
func (f Folder) leadsOut(name string, info fs.FileInfo) bool {
	if info.Mode().Type() != fs.ModeSymlink {
		return false
	}
	path := filepath.Join(string(f), name)
	target, err := os.Readlink(path)
	if err != nil || filepath.IsAbs(target) || filepath.IsLocal(filepath.Join(filepath.Dir(name), target)) {
		return false
	}
	_, err = os.Stat(path)
	return err == nil
}

// copyEntry returns a file's digest, or a link's target.
func copyEntry(from, to string, mode fs.FileMode) (content string, err error) {
	switch mode.Type() {
	case fs.ModeDir:
		return "", os.Mkdir(to, mode.Perm()|0o700)
	case fs.ModeSymlink:
		target, err := os.Readlink(from)
		if err != nil {
			return "", err
		}
		return target, os.Symlink(target, to)
	case 0:
		return copyFile(from, to, mode)
	}
	return "", fmt.Errorf("%s is no file, folder or link", from)
}

func copyFile(from, to string, mode fs.FileMode) (string, error) {
	in, err := os.Open(from)
	if err != nil {
		return "", err
	}
	defer in.Close()
	out, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return "", err
	}
	digest := sha256.New()
	_, err = io.Copy(io.MultiWriter(out, digest), in)
	return string(digest.Sum(nil)), errors.Join(err, out.Chmod(mode.Perm()), out.Close())
}
