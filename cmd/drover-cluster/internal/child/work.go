package child

import (
	"bytes"
	"context"
	"fmt"
	"slices"

	"github.com/drover-run/drover/cmd/drover-cluster/internal/launch"
	"github.com/drover-run/drover/runtime"
)

// do carries out a request, and notes in result all but the report.
func do(ctx context.Context, r Request, caller runtime.Caller, result *Result) (exitCode int, planned *launch.Planned, err error) {
	p, err := runtime.Open(r.Request, caller)
	if err != nil {
		return runtime.ExitCode(err), nil, err
	}
	switch r.Do {
	case Install:
		err = p.Install(ctx)
	case List:
		result.Hosts, err = p.Hosts(ctx)
	case Run:
		exitCode, err = p.Run(ctx)
		return exitCode, nil, err
	case Plan:
		return makePlan(ctx, p, result)
	case Apply:
		var plan *runtime.Plan
		if plan, err = runtime.ReadPlan(bytes.NewReader(r.Plan)); err == nil {
			exitCode, err = p.Apply(ctx, plan)
			return exitCode, nil, err
		}
	default:
		err = fmt.Errorf("there is no errand %q", r.Do)
	}
	return runtime.ExitCode(err), nil, err
}

func makePlan(ctx context.Context, p *runtime.Project, result *Result) (exitCode int, _ *launch.Planned, _ error) {
	plan, exitCode, err := p.Plan(ctx)
	if plan == nil || err != nil {
		return exitCode, nil, err
	}
	var file bytes.Buffer
	if err := plan.Save(&file); err != nil {
		return launch.ExitError, nil, err
	}
	result.Plan = file.Bytes()
	return exitCode, summarize(plan.Review()), nil
}

func summarize(review *runtime.Review) *launch.Planned {
	totals := review.Totals()
	unrun := runtime.Review{Steps: slices.Clone(review.Steps)}
	for i, step := range unrun.Steps {
		if step.Kind == "ran" { // for the plan, so it needs no apply
			unrun.Steps[i].Hosts = nil
		}
	}
	return &launch.Planned{
		Drifted: review.Drifted(true), Hosts: review.Hosts,
		Changes: totals.Changes, Commands: totals.Commands, AtApply: totals.AtApply, Harmless: unrun.Totals().Harmless,
	}
}
