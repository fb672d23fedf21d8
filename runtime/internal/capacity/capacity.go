// Package capacity works out how many hosts this machine can drive at once.
package capacity

import "syscall"

const (
	// filesPerHost is the most that one host holds open: a local shell's pipes.
	filesPerHost = 4
	spareFiles   = 128
	ceiling      = 10_000
)

// Hosts returns the number of hosts that can be in flight together.
func Hosts() int {
	var files syscall.Rlimit
	if err := syscall.Getrlimit(syscall.RLIMIT_NOFILE, &files); err != nil {
		files.Cur = 1024
	}
	return max(1, (int(min(files.Cur, ceiling*filesPerHost+spareFiles))-spareFiles)/filesPerHost)
}
