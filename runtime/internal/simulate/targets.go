package simulate

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/event"
	"github.com/drover-run/drover/runtime/internal/prompt"
	"github.com/drover-run/drover/runtime/internal/world"
)

// targets is the simulation as the engine's world.
type targets struct {
	world.Real
	*Simulation
}

func (targets) Ask(context.Context, string, bool) (string, error) { return "", prompt.ErrNoTerminal }
func (t targets) Now() time.Time                                  { return t.Simulation.Now() }
func (t targets) Sleep(ctx context.Context, d time.Duration) error {
	return t.clock.Sleep(ctx, d)
}

func (t targets) Act(ctx context.Context, call world.Call, perform func(context.Context) (value.Dict, error)) (value.Dict, error) {
	switch call.Task.Action {
	case "pause": // it only sleeps and asks, which it does through this world
		return perform(ctx)
	case "meta":
		return value.Dict{}, nil
	case "setup", "gather_facts":
		return t.enact(ctx, call.Task, call.Host, behaviour{t.scenario.Time.or(time.Second), unchanged})
	}
	return t.enact(ctx, call.Task, call.Host, behaviour{t.scenario.Time.or(time.Second), changed})
}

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
