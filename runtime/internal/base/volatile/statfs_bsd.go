//go:build darwin || freebsd

package volatile

import "golang.org/x/sys/unix"

func inMemory(path string) bool {
	var s unix.Statfs_t
	return unix.Statfs(path, &s) == nil && unix.ByteSliceToString(s.Fstypename[:]) == "tmpfs"
}
