// Package volatile finds the user a private folder in memory, for what must reach no
// disk. Call [Dir] to write there, or [Existing] to read. Each takes the setting
// memory_dir, which if it is not empty replaces the usual places.
package volatile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/drover-run/drover/internal/problem"
)

// ErrNone means that none of the usual places will do.
var ErrNone = errors.New("this machine has no private folder in memory")

// places lists where the folder may be. Those that outlast a logout come first: systemd
// empties XDG_RUNTIME_DIR then, and for all but system users /dev/shm too.
func places(chosen string) []string {
	if chosen != "" {
		return []string{chosen}
	}
	usual := []string{"/run", "/tmp", "/dev/shm"}
	if own := os.Getenv("XDG_RUNTIME_DIR"); filepath.IsAbs(own) {
		usual = append(usual, own)
	}
	return usual
}

func folderIn(place string) string {
	return filepath.Join(place, fmt.Sprint("drover-", os.Geteuid()))
}

// Dir returns the folder, and makes it if need be.
func Dir(chosen string) (string, error) {
	for _, place := range places(chosen) {
		dir, err := folderIn(place), checkPlace(place)
		if err == nil {
			if err = os.Mkdir(dir, 0o700); err == nil || errors.Is(err, fs.ErrExist) {
				err = checkFolder(dir)
			}
		}
		switch {
		case err == nil:
			return dir, nil
		case chosen != "":
			return "", problem.New("memory_dir cannot be used: %w", err).Fix("name a folder on a tmpfs that you may write to")
		}
	}
	return "", ErrNone
}

// Existing returns each folder that [Dir] has made, perhaps in another session.
func Existing(chosen string) (dirs []string) {
	for _, place := range places(chosen) {
		if dir := folderIn(place); checkPlace(place) == nil && checkFolder(dir) == nil {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}

// MkdirTemp is [os.MkdirTemp] in memory, or on a machine that has no place there, in
// the usual temporary folder.
func MkdirTemp(chosen, pattern string) (string, error) {
	dir, err := Dir(chosen)
	if err != nil && !errors.Is(err, ErrNone) {
		return "", err
	}
	return os.MkdirTemp(dir, pattern)
}

// checkPlace refuses a place that is on a disk, or in which another user could swap
// the folder for one of theirs.
func checkPlace(place string) error {
	info, err := os.Stat(place)
	switch {
	case err != nil:
		return err
	case !inMemory(place):
		return fmt.Errorf("%s is not in memory", place)
	case owner(info) != 0 && owner(info) != os.Geteuid(), info.Mode()&0o022 != 0 && info.Mode()&fs.ModeSticky == 0:
		return fmt.Errorf("other users may rename what is in %s", place)
	}
	return nil
}

func checkFolder(dir string) error {
	info, err := os.Lstat(dir)
	switch {
	case err != nil:
		return err
	case !info.IsDir() || owner(info) != os.Geteuid() || info.Mode().Perm() != 0o700:
		return fmt.Errorf("%s is not a folder of your own with mode 0700", dir)
	case !inMemory(dir):
		return fmt.Errorf("%s is not in memory", dir)
	}
	return nil
}

func owner(info fs.FileInfo) int { return int(info.Sys().(*syscall.Stat_t).Uid) }
