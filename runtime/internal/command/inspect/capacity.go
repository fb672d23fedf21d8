package inspect

import (
	"fmt"

	"github.com/drover-run/drover/runtime/internal/base/capacity"
)

// Capacity says how many hosts this machine can drive at once, and what limits that.
func Capacity() string {
	m := capacity.This()
	towerMemory, towerCores := m.Tower()
	return fmt.Sprintf(`This machine can drive %d hosts at once, which is what forks = "auto" means.

limit         available     drover  by                          Tower  by
memory        %6d MB  %9d  %-24s  %7d  (MB - 2048) / 100
cores         %9d  %9d  %-24s  %7d  4 a core
open files    %9d  %9d  %d a host
`, m.Hosts(),
		m.Memory>>20, m.ByMemory(), fmt.Sprintf("%d MB, and %d KB a host", capacity.BaseMemory>>20, capacity.MemoryPerHost>>10), towerMemory,
		m.Cores, m.ByCores(), fmt.Sprintf("%d a core", capacity.HostsPerCore), towerCores,
		m.Files, m.ByFiles(), capacity.FilesPerHost)
}
