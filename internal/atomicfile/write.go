// Package atomicfile replaces a file on the controller all at once, or not at all.
package atomicfile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// Write gives path, or the file that it links to, new contents and a mode. The
// data is never readable by more people than mode allows. A file that exists keeps
// its owner, if this user may give it away.
func Write(path string, data []byte, mode fs.FileMode) error {
	return write(path, data, mode, os.Rename)
}

// Replace is [Write] for a file that holds no secret. One that exists keeps its mode.
func Replace(path string, data []byte) error {
	mode := fs.FileMode(0o644)
	if info, err := os.Stat(path); err == nil {
		mode = info.Mode().Perm()
	}
	return Write(path, data, mode)
}

// Create is [Write] for a file that must be new. Of several that try at once, on
// any machines, one wins and the others get [fs.ErrExist].
func Create(path string, data []byte, mode fs.FileMode) error {
	return write(path, data, mode, func(temp, path string) error {
		err := os.Link(temp, path)
		if errors.Is(err, errors.ErrUnsupported) || errors.Is(err, fs.ErrPermission) {
			return os.Rename(temp, path) // this file system has no links, and gives no such promise
		}
		return err
	})
}

func write(path string, data []byte, mode fs.FileMode, place func(temp, path string) error) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	old, err := os.Stat(path)
	if err == nil && !old.Mode().IsRegular() {
		return &fs.PathError{Op: "replace", Path: path, Err: errors.New("not a regular file")}
	}
	f, err := os.CreateTemp(filepath.Dir(path), ".drover-*")
	if err != nil {
		return &fs.PathError{Op: "write", Path: path, Err: errors.Unwrap(err)}
	}
	defer os.Remove(f.Name())
	if old != nil {
		owner := old.Sys().(*syscall.Stat_t)
		f.Chown(int(owner.Uid), int(owner.Gid)) //nolint:errcheck // else it becomes this user's, as with any editor
	}
	_, err = f.Write(data)
	if err = errors.Join(err, f.Chmod(mode), f.Sync(), f.Close()); err != nil {
		return err
	}
	return place(f.Name(), path)
}
