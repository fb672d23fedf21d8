package cli

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync/atomic"
)

// The garbage that the heap may hold, in percent of what is alive.
const (
	mostGarbage  = 400
	leastGarbage = 75
)

// cheapGarbage is how many bytes of it are never worth much time.
const cheapGarbage = 64 << 20

// garbagePercent trades memory for speed while that is cheap. With a few hosts and a small
// heap, there may be four times as much garbage. In a fleet that would be most of what each
// host costs, and with a large file or many results in memory it would be gigabytes.
func garbagePercent(hosts int, alive uint64) int {
	return max(leastGarbage, min(mostGarbage-hosts, int(100*cheapGarbage/max(alive, 1<<20))))
}

// pacedHosts is how many hosts the collector is paced for, once it is.
var pacedHosts atomic.Pointer[int]

// paceCollector applies [garbagePercent] now and after each collection, unless GOGC is set.
func paceCollector(hosts int) {
	if os.Getenv("GOGC") != "" {
		return
	}
	if pace(hosts); pacedHosts.Swap(&hosts) == nil {
		paceAfterCollection()
	}
}

func paceAfterCollection() {
	runtime.AddCleanup(new(*byte), func(struct{}) {
		pace(*pacedHosts.Load())
		paceAfterCollection()
	}, struct{}{})
}

func pace(hosts int) {
	state := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/gogc:percent"}}
	metrics.Read(state)
	// A change stops the world for a moment.
	if percent := garbagePercent(hosts, state[0].Value.Uint64()); uint64(percent) != state[1].Value.Uint64() {
		debug.SetGCPercent(percent)
	}
}
