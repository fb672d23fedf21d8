package library

import (
	"slices"

	"github.com/drover-run/drover/internal/value"
)

// resultTests read what a task registered.
var resultTests = []definition{
	{"failed failure", `~result`, func(c *call) any { return c.reports("failed") }},
	{"succeeded success successful", `~result`, func(c *call) any { return !c.reports("failed") }},
	{"unreachable", `~result`, func(c *call) any { return c.reports("unreachable") }},
	{"reachable", `~result`, func(c *call) any { return !c.reports("unreachable") }},
	{"skipped skip", `~result`, func(c *call) any { return c.reports("skipped") }},
	{"changed change", `~result`, changed},
	{"timedout", `~result`, func(c *call) any {
		return c.reports("timedout") && c.truthy(c.dict(c.result().At("timedout"), "timedout").At("period"))
	}},
	{"started", `~result`, jobHas("started")},
	{"finished", `~result`, jobHas("finished")},
}

func (c *call) result() value.Dict { return c.dict(c.Args[0], "a task's result") }

func (c *call) reports(key string) bool { return c.truthy(c.result().At(key)) }

func changed(c *call) any {
	if c.result().Has("changed") {
		return c.reports("changed")
	}
	iterations, _ := c.open(c.result().At("results")).([]any)
	return slices.ContainsFunc(iterations, func(iteration any) bool {
		result, _ := c.open(iteration).(value.Dict)
		return c.truthy(result.At("changed"))
	})
}

// jobHas tests an async job. A task that was not async has started and finished.
func jobHas(key string) func(*call) any {
	return func(c *call) any { return !c.result().Has(key) || c.reports(key) }
}
