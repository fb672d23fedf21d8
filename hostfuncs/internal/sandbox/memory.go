package sandbox

import (
	"github.com/tetratelabs/wazero/experimental"
	"golang.org/x/sys/unix"
)

// A memory is an instance's linear memory. It reserves its whole address range
// at once, so growing copies nothing, and Go's collector never sees it.
type memory struct {
	reserved  []byte
	usable    int
	exhausted bool // the guest has come close to its limit
}

func reserve(size int) (*memory, error) {
	reserved, err := unix.Mmap(-1, 0, size, unix.PROT_NONE, unix.MAP_PRIVATE|unix.MAP_ANON)
	return &memory{reserved: reserved}, err
}

func (m *memory) Allocate(_, _ uint64) experimental.LinearMemory { return m }

func (m *memory) Reallocate(size uint64) []byte {
	if int(size) > m.usable {
		if unix.Mprotect(m.reserved[m.usable:size], unix.PROT_READ|unix.PROT_WRITE) != nil {
			return nil
		}
		m.usable = int(size)
		m.exhausted = m.usable > len(m.reserved)/8*7
	}
	return m.reserved[:size:size]
}

// Free leaves the memory mapped: wazero calls it when a guest exits, while that
// guest's frames may still be live. The instance calls release afterwards.
func (m *memory) Free() {}

func (m *memory) release() error { return unix.Munmap(m.reserved) }
