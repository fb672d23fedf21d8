package worker

import (
	"testing"
	"time"

	"github.com/drover-run/drover/cmd/drover-cluster/internal/order"
)

func TestTheLargestLaunchLeavesMostOfTemporalCloudsRate(t *testing.T) {
	const actionsPerSecond = 500 // a namespace's by default
	p := pulse{timeout: time.Minute}
	if rate := order.MaxSlices / p.interval().Seconds(); rate > actionsPerSecond/5 {
		t.Errorf("%d slices beat %.0f times a second", order.MaxSlices, rate)
	}
}
