package cli

import (
	"cmp"
	"context"
	"time"

	"github.com/spf13/cobra"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/runtime"
	"github.com/drover-run/drover/runtime/internal/base/config"
	"github.com/drover-run/drover/runtime/internal/command/inspect"
	"github.com/drover-run/drover/runtime/internal/show/output"
)

func init() { commands = append(commands, planCommand) }

func planCommand(a *app) *cobra.Command {
	r := &a.request
	var path string
	form := "text"
	cmd := &cobra.Command{
		Use:   "plan PLAYBOOK...",
		Short: "Show what a run would change, and save that for drover apply",
		Long: `Plan shows what running the playbooks would change. It changes nothing, except
that tasks with check_mode: false run.

It exits 0 if nothing would change, 3 if something would or may, and otherwise
as run does.`,
		Example: `  drover plan site.yml -i production -o site.plan
  drover plan site.yml -i production --output markdown > comment.md
  drover plan site.yml -i production --ignore-commands || echo drifted`,
		Args: needs("a playbook", -1),
	}
	flags := cmd.Flags()
	flags.VarP(checkedFlag{&path, "file", checkFileName("--output")}, "save", "o", "save the plan in this `file`, for drover apply")
	flags.BoolVar(&r.IgnoreCommands, "ignore-commands", false, "exit 3 only for changes that the plan can see, and not for commands and other steps that only may make one")
	a.runFlags(flags, new(string), new(inspect.Listing))
	shown := flags.Lookup("output")
	shown.Value, shown.Usage = choice(&form, "text", "json", "markdown"), "the `form` of the review: text, json or markdown (default text)"
	flags.Lookup("verbose").Usage = "also show each task, on standard error; repeat for more"
	flags.Lookup("check").Hidden, flags.Lookup("diff").Hidden = true, true
	refused := withhold(flags, refusedByPlan)

	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		if err := cmp.Or(refused(), refusePlans(paths)); err != nil {
			return err
		}
		r.Playbooks, r.Check = paths, false // a plan is a check with diffs in any case
		delete(r.Settings, "diff")
		return a.plan(cmd.Context(), path, form)
	}
	return cmd
}

func refusedByPlan(flag string) error {
	switch flag {
	case "resume", "rerun-unknown":
		return problem.New("--%s is for a run that stopped, and a plan starts from the hosts as they are", flag).Fix("leave it out, or use drover run --resume")
	case "list-hosts", "list-tasks", "list-tags", "syntax-check":
		return problem.New("--%s makes no plan", flag).Fix("give it to drover run")
	case "step":
		return problem.New("--step chooses tasks by hand, which apply could not repeat").Fix("choose them with --tags or --start-at-task")
	case "junit":
		return problem.New("--junit reports the results of a run").Fix("give it to drover apply, or use --output json")
	case "show-secrets":
		return problem.New("a plan never shows secrets, since it is made to be passed on").Fix("use drover run --check --diff --show-secrets")
	}
	return nil
}

// plan prints the review in form, and saves the plan if there is a path.
func (a *app) plan(ctx context.Context, path, form string) (err error) {
	var save func(*runtime.Plan) error
	if path != "" {
		if save, err = claimPlanFile(path); err != nil {
			return err
		}
	}
	plan, code, err := a.makePlan(ctx)
	if err != nil || plan == nil {
		return problem.Exit(code, err)
	}
	// It is saved last, so that there is no file whose review was lost.
	if err := runtime.WriteReview(a.screen.Sheet(), plan.Review(), form); err != nil {
		return problem.New("cannot print the review: %w", err)
	}
	complete := code == 0 || code == runtime.ExitChanges
	switch {
	case save != nil && complete:
		if err := save(plan); err != nil {
			return err
		}
		a.screen.Notice("To apply this plan: drover apply " + shellWord(path) + varFlags(plan.Needs()))
	case save != nil:
		a.screen.Notice(path + " was not written, since the plan is not complete. Mend what failed, or leave those hosts out with --limit.")
	case complete && len(plan.Review().Drifted(false)) > 0:
		a.screen.Notice("To apply a plan, save it with -o FILE, and then: drover apply FILE" + varFlags(plan.Needs()))
	}
	return problem.Exit(code, nil)
}

// makePlan keeps standard output for the review.
func (a *app) makePlan(ctx context.Context) (_ *runtime.Plan, code int, _ error) {
	back := func() {}
	defer func() {
		code = a.finish(code)
		back()
	}()
	p, err := a.openForRun(runtime.Caller{}, func(s *config.Settings) (output.Printer, error) {
		back = a.screen.Divert()
		var results output.Printer
		if s.Verbosity > 0 {
			results = output.NewPrinter(a.screen, s, true)
		} else {
			results = output.NewAside(a.screen, s)
		}
		if a.screen.IsTerminal() && s.LogPath == "" {
			return a.finishing(output.NewLive(a.screen, results, time.Now)), nil
		}
		return results, nil
	})
	if err != nil {
		return nil, runtime.ExitCode(err), err
	}
	return p.Plan(ctx)
}
