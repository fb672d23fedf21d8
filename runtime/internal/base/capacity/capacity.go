// Package capacity works out how many hosts this machine can drive at once.
package capacity

import (
	"errors"
	"os"
	"runtime"
	"sync"
	"syscall"

	"github.com/KimMachineGun/automemlimit/memlimit"
)

// What a run costs. docs/scale.md says how these were measured.
const (
	BaseMemory    = 128 << 20 // the program, its plugins and a project
	MemoryPerHost = 250 << 10 // an SSH connection, its shell and a task in flight
	// HostsPerCore keeps the controller's share of one task on every host near a second.
	HostsPerCore = 1000
	// FilesPerHost is the most that one host holds open: a local shell's pipes.
	FilesPerHost = 4
	baseFiles    = 128
)

// A Machine is what this process may use, within its cgroup's limits.
type Machine struct {
	Memory int // bytes
	Cores  int
	Files  int
}

// This returns the machine that drover runs on. What can't be read counts as small.
var This = sync.OnceValue(func() Machine {
	m := Machine{Memory: 1 << 30, Cores: runtime.GOMAXPROCS(0), Files: 1024}
	if total, err := memlimit.FromSystem(); err == nil {
		m.Memory = int(total)
	}
	if limit, err := memlimit.FromCgroup(); err == nil {
		m.Memory = int(min(limit, uint64(m.Memory)))
	}
	var files syscall.Rlimit
	if syscall.Getrlimit(syscall.RLIMIT_NOFILE, &files) == nil {
		m.Files = int(min(files.Cur, 1<<30))
	}
	return m
})

// SpareFiles returns how many more files connections may open now. It leaves some
// for everything else.
func SpareFiles() int {
	limit := This().Files
	spare := limit - min(baseFiles, limit/4)
	dir, err := os.Open("/dev/fd")
	switch {
	case errors.Is(err, syscall.EMFILE):
		return 0
	case err != nil:
		return spare
	}
	defer dir.Close()
	open, _ := dir.Readdirnames(-1) // as many as could be read
	return spare - len(open)
}

// ByMemory returns the hosts that fit in memory.
func (m Machine) ByMemory() int { return max(1, (m.Memory-BaseMemory)/MemoryPerHost) }

// ByCores returns the hosts that the cores can keep busy.
func (m Machine) ByCores() int { return m.Cores * HostsPerCore }

// ByFiles returns the hosts that the limit on open files allows.
func (m Machine) ByFiles() int { return max(1, (m.Files-baseFiles)/FilesPerHost) }

// Hosts returns how many hosts can be in flight together.
func (m Machine) Hosts() int { return min(m.ByMemory(), m.ByCores(), m.ByFiles()) }

// Tower returns the forks that Ansible Tower would allow by memory, and by cores.
func (m Machine) Tower() (byMemory, byCores int) {
	return max(1, (m.Memory>>20-2048)/100), 4 * m.Cores
}
