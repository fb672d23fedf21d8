//go:build linux

package main

import (
	"bytes"
	"crypto/sha1"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/user"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff"
	"golang.org/x/sys/unix"
)

// An entry is everything about one path. The zero entry is an absent path.
type entry struct {
	stat    unix.Stat_t
	content []byte            // a file's bytes, or a link's target
	xattrs  map[string]string // ACLs are among these
}

func (e entry) kind() uint32 { return e.stat.Mode & unix.S_IFMT }

// read returns the entry at path. If that has not changed since last, it reads no content.
func read(path string, last entry) (entry, error) {
	var e entry
	err := unix.Lstat(path, &e.stat)
	switch {
	case errors.Is(err, unix.ENOENT), errors.Is(err, unix.ENOTDIR), errors.Is(err, unix.ELOOP):
		return entry{}, nil
	case err != nil:
		return e, &fs.PathError{Op: "lstat", Path: path, Err: err}
	case e.stat.Ctim == last.stat.Ctim && e.stat.Ino == last.stat.Ino && time.Since(time.Unix(e.stat.Ctim.Unix())) > time.Second:
		return last, nil
	case e.kind() == unix.S_IFREG:
		e.content, err = os.ReadFile(path)
	case e.kind() == unix.S_IFLNK:
		var target string
		target, err = os.Readlink(path)
		e.content = []byte(target)
	}
	e.xattrs = xattrs(path)
	return e, err
}

func xattrs(path string) map[string]string {
	var names, value [1024]byte
	n, _ := unix.Llistxattr(path, names[:]) // a file system without them has none
	found := map[string]string{}
	for name := range strings.SplitSeq(string(names[:max(n, 0)]), "\x00") {
		if size, err := unix.Lgetxattr(path, name, value[:]); err == nil {
			found[name] = string(value[:size])
		}
	}
	return found
}

// same leaves out what staging a file beside another changes: a folder's time and links.
func (e entry) same(o entry) bool {
	a, b := e.stat, o.stat
	return a.Mode == b.Mode && a.Uid == b.Uid && a.Gid == b.Gid && bytes.Equal(e.content, o.content) && maps.Equal(e.xattrs, o.xattrs) &&
		(e.kind() != unix.S_IFREG || a.Mtim == b.Mtim && a.Nlink == b.Nlink)
}

var kinds = map[uint32]string{
	unix.S_IFREG: "file", unix.S_IFDIR: "directory", unix.S_IFLNK: "link", unix.S_IFIFO: "fifo",
	unix.S_IFCHR: "device", unix.S_IFBLK: "device", unix.S_IFSOCK: "socket",
}

// describe puts e, which was old before, in words that are the same on every equal machine.
func (e entry) describe(old entry) string {
	if e.kind() == 0 {
		return "absent"
	}
	text := fmt.Sprintf("%s %04o %s", kinds[e.kind()], e.stat.Mode&0o7777, e.owner())
	for _, name := range slices.Sorted(maps.Keys(e.xattrs)) {
		text += fmt.Sprintf(" %s=%x", name, e.xattrs[name])
	}
	switch e.kind() {
	case unix.S_IFLNK:
		return text + " -> " + string(e.content)
	case unix.S_IFREG:
		if e.stat.Nlink > 1 {
			text += fmt.Sprint(" links=", e.stat.Nlink)
		}
		return text + e.modified(old) + " " + e.text(old)
	}
	return text
}

func (e entry) owner() string {
	uid, gid := strconv.Itoa(int(e.stat.Uid)), strconv.Itoa(int(e.stat.Gid))
	if u, err := user.LookupId(uid); err == nil {
		uid = u.Username
	}
	if g, err := user.LookupGroupId(gid); err == nil {
		gid = g.Name
	}
	return uid + ":" + gid
}

// modified says nothing of a file that was just written.
func (e entry) modified(old entry) string {
	switch at := time.Unix(e.stat.Mtim.Unix()); {
	case e.stat.Mtim == old.stat.Mtim:
		return " time=kept"
	case time.Since(at).Abs() > 6*time.Hour:
		return " time=" + at.UTC().Format(time.RFC3339)
	}
	return ""
}

// text gives a small file whole. Of a larger one that was there before, such as
// /etc/passwd, it gives the changed lines, since the rest depends on the image.
func (e entry) text(old entry) string {
	const small = 400
	switch {
	case bytes.Equal(e.content, old.content) && old.kind() == unix.S_IFREG:
		return "content=kept"
	case len(old.content) > small && utf8.Valid(old.content) && utf8.Valid(e.content):
		if changed := strings.Join(changedLines(string(old.content), string(e.content)), "\n"); len(changed) <= 10*small {
			return "changes:\n" + changed
		}
	case len(e.content) <= 10*small && utf8.Valid(e.content):
		return "content:\n" + string(e.content)
	case len(e.content) <= small:
		return fmt.Sprintf("bytes=%+q", e.content)
	}
	return fmt.Sprintf("size=%d sha1=%x", len(e.content), sha1.Sum(e.content))
}

// changedLines returns the lines that went, after "-", and those that came, after "+".
func changedLines(before, after string) (lines []string) {
	for _, edit := range udiff.Lines(before, after) {
		for line := range strings.Lines(before[edit.Start:edit.End]) {
			lines = append(lines, "-"+strings.TrimSuffix(line, "\n"))
		}
		for line := range strings.Lines(edit.New) {
			lines = append(lines, "+"+strings.TrimSuffix(line, "\n"))
		}
	}
	return lines
}

// write makes path like e. Nothing is there but a folder or device that is to stay.
func (e entry) write(path string) (err error) {
	switch e.kind() {
	case unix.S_IFLNK:
		return errors.Join(os.Symlink(string(e.content), path), os.Lchown(path, int(e.stat.Uid), int(e.stat.Gid)))
	case unix.S_IFREG:
		err = os.WriteFile(path, e.content, 0o600)
	case unix.S_IFDIR:
		err = os.MkdirAll(path, 0o700)
	case unix.S_IFIFO:
		err = unix.Mkfifo(path, 0o600)
	}
	for name := range xattrs(path) {
		err = errors.Join(err, unix.Removexattr(path, name))
	}
	err = errors.Join(err, os.Chown(path, int(e.stat.Uid), int(e.stat.Gid)), unix.Chmod(path, e.stat.Mode&0o7777))
	for name, value := range e.xattrs {
		err = errors.Join(err, unix.Setxattr(path, name, []byte(value), 0))
	}
	return errors.Join(err, unix.UtimesNano(path, []unix.Timespec{e.stat.Atim, e.stat.Mtim}))
}
