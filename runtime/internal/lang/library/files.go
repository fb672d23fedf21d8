package library

import (
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/drover-run/drover/internal/localpath"
	"github.com/drover-run/drover/internal/pyregexp"
	"github.com/drover-run/drover/internal/vault"
)

// These look at the controller's files, never at a target's.
var fileFilters = []definition{
	{"expanduser", `path`, func(c *call) any { return localpath.ExpandUser(c.text(0)) }},
	{"expandvars", `path`, func(c *call) any { return localpath.ExpandVars(c.text(0)) }},
	{"realpath", `path, strict=false`, realpath},
	{"relpath", `path, start="."`, relpath},
	{"fileglob", `pathname`, fileglob},
}

// readsFiles names the functions that look at the controller's files.
var readsFiles = []string{"realpath", "fileglob", "exists", "link_exists", "file", "directory", "link", "same_file", "mount", "vaulted_file"}

var fileTests = []definition{
	{"exists", `path`, fileIs(os.Stat, func(fs.FileMode) bool { return true })},
	{"link_exists", `path`, fileIs(os.Lstat, func(fs.FileMode) bool { return true })},
	{"file is_file", `path`, fileIs(os.Stat, fs.FileMode.IsRegular)},
	{"directory is_dir", `path`, fileIs(os.Stat, fs.FileMode.IsDir)},
	{"link is_link", `path`, fileIs(os.Lstat, func(mode fs.FileMode) bool { return mode&fs.ModeSymlink != 0 })},
	{"abs is_abs", `path`, func(c *call) any { return strings.HasPrefix(c.text(0), "/") }},
	{"same_file is_same_file", `f1, f2`, sameFile},
	{"mount is_mount", `path`, isMount},
	{"vaulted_file", `path`, isVaultedFile},
}

// realpath follows links as far as the path exists, and keeps the rest as written.
func realpath(c *call) any {
	const maxLinks = 255
	path, resolved, links := c.text(0), "/", 0
	if c.flag(1) {
		_, err := os.Stat(path)
		c.fail(err)
	}
	if !filepath.IsAbs(path) {
		dir, err := localpath.Current()
		c.fail(err)
		path = dir + "/" + path
	}
	for path != "" {
		var name string
		name, path, _ = strings.Cut(path, "/")
		next := filepath.Join(resolved, name)
		target, err := os.Readlink(next)
		if err != nil {
			resolved = next
			continue
		}
		if links++; links > maxLinks {
			return c.failf("%s leads through more than %d links, which probably form a loop", c.text(0), maxLinks)
		}
		if path = target + "/" + path; filepath.IsAbs(target) {
			resolved = "/"
		}
	}
	return resolved
}

func relpath(c *call) any {
	if c.text(0) == "" {
		return c.failf("the path is empty")
	}
	path, err := localpath.Abs(c.text(0))
	c.fail(err)
	start, err := localpath.Abs(c.text(1))
	c.fail(err)
	return c.check(filepath.Rel(start, path))
}

// glob returns the paths, not all of which need exist, that a shell would try
// for pattern. Unlike filepath.Glob it knows [!x] and passes over hidden names.
func (c *call) glob(pattern string) []string {
	dir, name := filepath.Split(pattern)
	if !strings.ContainsAny(pattern, "*?[") {
		return []string{pattern}
	}
	dirs := []string{dir}
	if parent := strings.TrimRight(dir, "/"); parent != "" {
		dirs = mapped(c.glob(parent), func(path string) string { return path + "/" })
	}
	if !strings.ContainsAny(name, "*?[") {
		return mapped(dirs, func(dir string) string { return dir + name })
	}
	re, err := pyregexp.Compile(pyregexp.FromGlob(name), 0)
	if c.fail(err); err != nil {
		return nil
	}
	var paths []string
	for _, dir := range dirs {
		entries, _ := os.ReadDir(dir + ".") // what cannot be read has no matches
		for _, entry := range entries {
			m, err := re.Match(entry.Name())
			if c.fail(err); m != nil && (entry.Name()[0] != '.' || name[0] == '.') {
				paths = append(paths, dir+entry.Name())
			}
		}
	}
	return paths
}

func fileglob(c *call) any {
	files := []any{}
	for _, path := range c.glob(c.text(0)) {
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
			files = append(files, path)
		}
	}
	return files
}

func fileIs(stat func(string) (fs.FileInfo, error), test func(fs.FileMode) bool) func(*call) any {
	return func(c *call) any {
		info, err := stat(c.text(0))
		return err == nil && test(info.Mode())
	}
}

func sameFile(c *call) any {
	a, err := os.Stat(c.text(0))
	c.fail(err)
	b, err := os.Stat(c.text(1))
	return c.check(os.SameFile(a, b), err)
}

func isMount(c *call) any {
	var dir, parent syscall.Stat_t
	if syscall.Lstat(c.text(0), &dir) != nil || dir.Mode&syscall.S_IFMT == syscall.S_IFLNK ||
		syscall.Lstat(c.text(0)+"/..", &parent) != nil {
		return false
	}
	return dir.Dev != parent.Dev || dir.Ino == parent.Ino
}

func isVaultedFile(c *call) any {
	f, err := os.OpenFile(c.text(0), os.O_RDONLY|syscall.O_NONBLOCK, 0) // opening a pipe must not wait
	if err != nil {
		return c.fail(err)
	}
	defer f.Close()
	head, err := io.ReadAll(io.LimitReader(f, 64))
	return c.check(vault.Encrypted(head), err)
}
