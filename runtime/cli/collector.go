package cli

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync/atomic"
)

// garbagePercent trades memory for speed while that is cheap, and returns how much garbage
// the heap may hold, in percent of what is alive. With a few hosts and a small heap, that is
// four times as much. In a fleet it would be most of what each host costs, and with many
// results in memory it would be gigabytes. A collection's time goes by the bytes that it must
// scan, so a large text is no reason to put one off.
func garbagePercent(hosts int, alive, scanned uint64) int {
	const always, cheap = 32 << 20, 128 << 20
	garbage := max(always, min(8*scanned, cheap), scanned*3/4)
	return max(1, min(max(400-hosts, 75), int(100*garbage/max(alive, 1))))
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
	state := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/scan/total:bytes"}, {Name: "/gc/gogc:percent"}}
	metrics.Read(state)
	// A change stops the world for a moment.
	if percent := garbagePercent(hosts, state[0].Value.Uint64(), state[1].Value.Uint64()); uint64(percent) != state[2].Value.Uint64() {
		debug.SetGCPercent(percent)
	}
}
