package install

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/runtime/internal/base/lockfile"
)

// hashTree is the hash that the lock file keeps, so it must stay the same from release to
// release. It covers each file's path and content, whether it can be run, and where each
// link leads. An archive's own hash would change whenever a server packed it again.
func hashTree(dir string) (string, error) {
	files, sum, buffer := os.DirFS(dir), sha256.New(), make([]byte, 32<<10)
	err := fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		switch entry.Type() {
		case fs.ModeDir:
			if entry.Name() == "__pycache__" { // which Python adds when it imports a plugin
				return fs.SkipDir
			}
			return nil
		case fs.ModeSymlink:
			target, err := fs.ReadLink(files, name)
			fmt.Fprintf(sum, "link %s\x00%s\x00", name, target)
			return err
		case 0:
			f, err := files.Open(name)
			if err != nil {
				return err
			}
			defer f.Close()
			info, err := f.Stat()
			if err != nil {
				return err
			}
			fmt.Fprintf(sum, "file %s\x00%t %d\x00", name, info.Mode()&0o100 != 0, info.Size())
			_, err = io.CopyBuffer(sum, struct{ io.Reader }{f}, buffer) // a File would bring its own buffer
			return err
		}
		return fmt.Errorf("%s is not a file", name)
	})
	return hex.EncodeToString(sum.Sum(nil)), err
}

// findTops returns the folder in dir that is the role, or those that are collections.
func findTops(r requirement, dir string) ([]string, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	start, marks := ".", manifests
	if r.kind == role {
		marks = []string{"meta/main.yml", "meta/main.yaml", "tasks/main.yml", "tasks/main.yaml"}
	} else if _, folder, _ := strings.Cut(r.from, "#"); r.way == fromGit {
		start = path.Clean(strings.Trim(folder, "/"))
	}
	within, err := fs.Sub(root.FS(), start)
	if err != nil {
		return nil, problem.New("%q is not a folder inside it", start).Fix("correct what follows the #")
	}
	for _, depth := range []string{"", "*/", "*/*/"} {
		var tops []string
		for _, mark := range marks {
			found, _ := fs.Glob(within, depth+mark) // the pattern is well formed
			for _, file := range found {
				tops = append(tops, path.Join(start, strings.TrimSuffix(file, mark)))
			}
		}
		slices.Sort(tops)
		if tops = slices.Compact(tops); len(tops) > 1 && r.kind == role {
			return nil, problem.New("it holds %d roles", len(tops)).Fix("give each an archive or a repository of its own, or make them a collection")
		} else if len(tops) > 0 {
			return tops, nil
		}
	}
	return nil, problem.New("it has no %s", strings.Join(marks[:min(len(marks), 2)], " or ")).Fix("check that it is a %s", r.kind)
}

// closeLinks makes sure that no link leads out of the folder top, which is in dir. A link
// to a file elsewhere in dir becomes a copy of it.
func closeLinks(dir, top string) error {
	outer, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer outer.Close()
	if real, err := filepath.EvalSymlinks(filepath.Join(dir, top)); err != nil || !strings.HasSuffix(real, filepath.Join(filepath.Base(dir), top)) {
		return problem.New("its folder %s is a link", top).Fix("name the folder itself")
	}
	inner, err := outer.OpenRoot(top)
	if err != nil {
		return err
	}
	defer inner.Close()
	return fs.WalkDir(inner.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.Type() != fs.ModeSymlink || staysIn(inner, name) {
			return err
		}
		f, info, err := openRegular(outer.FS(), path.Join(top, name))
		if err != nil {
			return problem.New("its link %s leads outside it", name).Fix("have the link removed, or do not trust this source")
		}
		defer f.Close()
		return errors.Join(inner.Remove(name), writeFile(inner, name, info.Mode(), f))
	})
}

// staysIn reports whether a link leads to a place in root, even if nothing is there.
func staysIn(root *os.Root, link string) bool {
	target, err := root.Readlink(link)
	if err != nil || path.IsAbs(target) || !filepath.IsLocal(path.Join(path.Dir(link), target)) {
		return false
	}
	_, err = root.Stat(link)
	return err == nil || errors.Is(err, fs.ErrNotExist)
}

func openRegular(files fs.FS, name string) (fs.File, fs.FileInfo, error) {
	info, err := fs.Stat(files, name)
	if err != nil || !info.Mode().IsRegular() {
		return nil, nil, errors.Join(err, fs.ErrInvalid)
	}
	f, err := files.Open(name)
	return f, info, err
}

// clutter is never part of a role or a collection.
var clutter = []string{".git", ".hg", ".svn", ".tox", "__pycache__", "*.pyc", "*.retry", lockfile.Folder, lockfile.Name}

// copyFromDisk unpacks an archive into dir, or copies a folder there. Of the folder's links
// to elsewhere, it copies those that lead to a file, and leaves out the rest.
func copyFromDisk(from, dir string) error {
	if archive, _, err := openRegular(os.DirFS(filepath.Dir(from)), filepath.Base(from)); err == nil {
		defer archive.Close()
		_, err = unpackGzip(archive, dir)
		return err
	}
	source, err := os.OpenRoot(from)
	if err != nil {
		return problem.New("%w", err).Fix("give its path from the project's folder")
	}
	defer source.Close()
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	m, _ := readManifest(from) // a role has none
	files, ignored := os.DirFS(from), slices.Concat(clutter, m.ignored)
	return fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		skip := name != "." && !slices.Contains(manifests, name) && slices.ContainsFunc(ignored, func(pattern string) bool {
			whole, _ := path.Match(pattern, name)
			base, _ := path.Match(pattern, path.Base(name))
			return whole || base && (strings.HasPrefix(pattern, "*") || slices.Contains(clutter, pattern))
		})
		switch {
		case err != nil:
			return err
		case skip && entry.IsDir():
			return fs.SkipDir
		case skip:
			return nil
		case entry.IsDir():
			return root.MkdirAll(name, 0o777)
		case entry.Type() == fs.ModeSymlink && staysIn(source, name):
			target, err := source.Readlink(name)
			return errors.Join(err, root.Symlink(target, name))
		}
		f, info, err := openRegular(files, name)
		if errors.Is(err, fs.ErrInvalid) {
			return nil
		} else if err != nil {
			return err
		}
		defer f.Close()
		return writeFile(root, name, info.Mode(), f)
	})
}
