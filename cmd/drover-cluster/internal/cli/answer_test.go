package cli

import (
	"strings"
	"testing"
	"time"

	"github.com/drover-run/drover/cmd/drover-cluster/internal/launch"
)

func TestProspect(t *testing.T) {
	now := time.Now()
	for want, attempt := range map[string]launch.Attempt{
		"if its worker is still running":       {Heard: now.Add(-7 * time.Second)},
		"its worker a has been silent for 25s": {Worker: "a", Heard: now.Add(-25 * time.Second)},
		"is lost":                              {Fate: launch.Lost},
		"has ended":                            {Fate: launch.Ended},
	} {
		if got := prospect(&attempt, time.Minute, now); !strings.Contains(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
