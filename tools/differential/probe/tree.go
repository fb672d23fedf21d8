//go:build linux

package main

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// The machine's root is an overlay. Its upper layer names every path that differs
// from the image, which makes a look at the whole machine take milliseconds.
const lower, upper = "/run/layers/lower", "/run/layers/upper"

// unwatched are the places that change by themselves, or by logging in.
var unwatched = regexp.MustCompile(`^/var/log$|^/(run|proc|sys|dev|srv/debs)$|^/var/lib/(sudo|systemd/(timers|random-seed|catalog))$` +
	`|^(/var)?/tmp/(systemd-private-|ansible[_-]|drover-modules\.)|/(\.ansible|__pycache__|\.updated|\.pwd\.lock)$`)

// A tree follows the files of the whole machine.
type tree struct {
	first map[string]entry // as each path was when the watch began
	last  map[string]entry // and at the last look
}

func watch() (*tree, error) {
	t := &tree{first: map[string]entry{}, last: map[string]entry{}}
	_, err := t.changes()
	t.first = maps.Clone(t.last)
	return t, err
}

// changes describes each path that has changed since the last call.
func (t *tree) changes() (map[string]string, error) {
	err := errors.Join(t.discover(upper, "/"), t.discover("", "/tmp"))
	if _, known := t.last["/dev/null"]; !known {
		t.last["/dev/null"] = entry{}
	}
	changed := map[string]string{}
	paths := slices.Sorted(maps.Keys(t.last))
	for i := 0; i < len(paths) && err == nil; i++ {
		path, old := paths[i], t.last[paths[i]]
		var now entry
		// A path below what is now a link is gone, wherever the link leads.
		if parent, known := t.last[filepath.Dir(path)]; !known || parent.kind() == unix.S_IFDIR {
			now, err = read(path, old)
		}
		if t.last[path] = now; !now.same(old) {
			changed[path] = now.describe(old)
		}
		// Of a folder that was removed from the image, the upper layer has only the name.
		if old.kind() == unix.S_IFDIR && now.kind() != unix.S_IFDIR {
			known := len(t.last)
			if err = errors.Join(err, t.discover(lower, path)); len(t.last) > known {
				paths = slices.Sorted(maps.Keys(t.last)) // the new ones all sort after path
			}
		}
	}
	return changed, err
}

// discover begins to follow the paths of a layer, at and below dir. Until now they
// were as the image has them.
func (t *tree) discover(layer, dir string) error {
	return filepath.WalkDir(layer+dir, func(name string, d fs.DirEntry, err error) error {
		path := strings.TrimPrefix(name, layer)
		if _, known := t.last[path]; known || path == "/" || errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		switch {
		case err != nil:
		case !unwatched.MatchString(path):
			var was entry
			if parent, known := t.first[filepath.Dir(path)]; !known || parent.kind() == unix.S_IFDIR {
				was, err = read(lower+path, entry{})
			}
			t.first[path], t.last[path] = was, was
		case d.IsDir():
			return fs.SkipDir
		}
		return err
	})
}

// restore puts every path back as it was when the watch began.
func (t *tree) restore() error {
	if _, err := t.changes(); err != nil {
		return err
	}
	paths := slices.DeleteFunc(slices.Sorted(maps.Keys(t.last)), func(path string) bool { return t.last[path].same(t.first[path]) })
	for _, path := range slices.Backward(paths) {
		kind := t.last[path].kind()
		stays := kind == t.first[path].kind() && (kind == unix.S_IFDIR || kind == unix.S_IFCHR)
		if kind != 0 && !stays {
			if err := os.RemoveAll(path); err != nil {
				return err
			}
		}
	}
	for _, path := range paths {
		if was := t.first[path]; was.kind() != 0 && was.kind() != unix.S_IFSOCK {
			if err := was.write(path); err != nil {
				return fmt.Errorf("put %s back: %w", path, err)
			}
		}
	}
	return nil
}
