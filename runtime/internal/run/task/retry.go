package task

import (
	"time"

	"github.com/drover-run/drover/runtime/internal/load/playbook"
)

// A Policy says how a task or a block is repeated.
type Policy struct {
	Retries int // after the first try
	Delay   time.Duration
	until   []any
}

// Retries evaluates until, retries and delay. Without them nothing is repeated.
func (e *Evaluator) Retries(r *playbook.Retry) Policy {
	if r == nil {
		return Policy{}
	}
	return Policy{
		Retries: max(0, e.Int("retries", r.Retries, 3)),
		Delay:   max(0, e.Seconds("delay", r.Delay, 5*time.Second)),
		until:   r.Until,
	}
}

// Satisfied reports whether a try is the last one needed.
func (p Policy) Satisfied(e *Evaluator, failed bool) bool {
	if len(p.until) == 0 {
		return !failed
	}
	hold, _ := e.All(p.until)
	return hold
}
