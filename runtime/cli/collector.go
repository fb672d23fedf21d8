package cli

import (
	"os"
	"runtime/debug"
)

// paceCollector trades memory for speed while that is cheap, unless GOGC says
// otherwise. With a few hosts the heap is small, and may hold four times as much
// garbage. In a fleet that garbage would be most of what each host costs.
func paceCollector(hosts int) {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(max(400-hosts, 75))
	}
}
