package simulate

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/base/event"
)

// A behaviour is what an action does unless a rule says otherwise.
type behaviour struct {
	took    time.Duration
	outcome outcome
}

// The messages of the failures that a simulation was asked for.
const (
	scriptedFailure = "simulated failure"
	scriptedLoss    = "simulated loss of the host"
)

// enact takes an action's time, and gives its result.
func (s *Simulation) enact(ctx context.Context, t *event.Task, host string, b behaviour) (value.Dict, error) {
	var given value.Dict
	_, withoutRole, _ := strings.Cut(t.Name, " : ")
	for _, r := range s.scenario.Tasks {
		if (r.hosts == nil || r.hosts[host]) && (r.Name.matches(t.Name) || withoutRole != "" && r.Name.matches(withoutRole)) && r.use(host) {
			b, given = behaviour{r.Time.or(b.took), cmp.Or(r.Outcome, b.outcome)}, given.Merge(r.Result.values)
		}
	}
	values := value.DictOf("changed", b.outcome == changed, "failed", b.outcome == failed)
	switch b.outcome {
	case skipped:
		values = values.Set("skipped", true)
	case failed:
		values = values.Set("msg", scriptedFailure)
	case unreachable:
		values = values.Set("unreachable", true).Set("msg", scriptedLoss)
	}
	return values.Merge(given), s.clock.Sleep(ctx, b.took)
}
