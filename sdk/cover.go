//go:build guestcover && wasip1

package sdk

import (
	"runtime/coverage"

	"github.com/drover-run/drover/sdk/internal/port"
)

// A guest never exits, so under tools/cover it writes its counters whenever it is idle.
func init() {
	port.Receive = func(messages string) {
		if receive(messages); len(calls) == 0 && coverage.WriteCountersDir("/cover") == nil {
			must(coverage.ClearCounters())
		}
	}
}
