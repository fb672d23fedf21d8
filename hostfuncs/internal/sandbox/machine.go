package sandbox

import (
	"os"
	"runtime"
	"sync"

	"golang.org/x/sys/cpu"
	"golang.org/x/sys/unix"
)

// Interpreted reports whether guests must run in wazero's interpreter: on a processor
// that it has no compiler for, or where the system denies executable memory, as
// systemd's MemoryDenyWriteExecute and some SELinux policies do.
//
// wazero would fall back by itself, without a word. But its interpreter ignores cached
// machine code, and would run the empty bodies of a [skeleton].
var Interpreted = sync.OnceValue(func() bool {
	if runtime.GOARCH != "arm64" && (runtime.GOARCH != "amd64" || !cpu.X86.HasSSE41) {
		return true
	}
	page, err := unix.Mmap(-1, 0, os.Getpagesize(), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON)
	if err != nil {
		return true
	}
	defer func() { _ = unix.Munmap(page) }() // which fails only for a range that was never mapped
	return unix.Mprotect(page, unix.PROT_READ|unix.PROT_EXEC) != nil
})
