package checkout

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// A Snapshot is the files and links of a copy before a playbook has run in it.
type Snapshot struct {
	dir   string
	files map[string]fs.FileInfo
}

// Snap notes what a copy holds now.
func Snap(dir string) (*Snapshot, error) {
	s := &Snapshot{dir: dir, files: map[string]fs.FileInfo{}}
	return s, s.walk(func(name string, info fs.FileInfo) { s.files[name] = info })
}

// Written returns the files that are new or changed since. With an error, it returns
// those that it could see.
func (s *Snapshot) Written() (names []string, err error) {
	err = s.walk(func(name string, now fs.FileInfo) {
		if was := s.files[name]; was == nil || !os.SameFile(was, now) || was.Size() != now.Size() || !was.ModTime().Equal(now.ModTime()) {
			names = append(names, name)
		}
	})
	return names, err
}

func (s *Snapshot) walk(visit func(name string, info fs.FileInfo)) (faults error) {
	err := fs.WalkDir(os.DirFS(s.dir), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
		case entry.IsDir() && entry.Name() == "__pycache__": // of an inventory's program, say
			return fs.SkipDir
		case entry.Type()&^fs.ModeSymlink == 0:
			var info fs.FileInfo
			if info, err = entry.Info(); err == nil {
				visit(name, info)
			}
		}
		faults = errors.Join(faults, err)
		return nil
	})
	return errors.Join(faults, err)
}

// Move takes files out of the copy, to the same names in another folder.
func (s *Snapshot) Move(names []string, dir string) (err error) {
	for _, name := range names {
		err = errors.Join(err, move(filepath.Join(s.dir, name), filepath.Join(dir, name)))
	}
	return err
}

func move(from, to string) error {
	if err := os.MkdirAll(filepath.Dir(to), 0o700); err != nil || os.Rename(from, to) == nil {
		return err
	}
	// The folders may be on two file systems.
	info, err := os.Lstat(from)
	if err == nil {
		_, err = copyEntry(from, to, info.Mode())
	}
	return err
}
