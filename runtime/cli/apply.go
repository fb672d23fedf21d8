package cli

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/runtime"
	"github.com/drover-run/drover/runtime/internal/command/inspect"
)

func init() { commands = append(commands, applyCommand) }

func applyCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "apply FILE",
		Short: "Make the changes of a saved plan, and no others",
		Long: `Apply runs a plan that drover plan -o saved. Start it in the project's folder.

It changes nothing unless the project, the variables and the hosts are as they
were planned. If it stops half way, drover run --resume goes on with it.`,
		Example: `  drover apply site.plan
  drover apply site.plan -e version=1.4 --vault-password-file ~/.vault`,
		Args: needs("a plan's file", 1),
	}
	flags := cmd.Flags()
	flags.BoolVar(&a.request.Again, "again", false, "apply a plan that has been applied before")
	a.runFlags(flags, new(string), new(inspect.Listing))
	flags.Lookup("extra-vars").Usage = "give again the `variables` whose values the plan does not hold; may be repeated"
	refused := withhold(flags, refusedByApply)

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := refused(); err != nil {
			return err
		}
		plan, err := readPlan(args[0])
		if errors.Is(err, runtime.ErrNoPlan) {
			return problem.New("%s is not a plan", args[0]).
				Fix("give the file that drover plan -o wrote, as it was written. If this is a playbook, first: drover plan %s -o FILE", shellWord(args[0]))
		} else if err != nil {
			return err
		}
		for _, playbook := range plan.Request().Playbooks {
			if _, err := os.Stat(playbook); errors.Is(err, fs.ErrNotExist) {
				return problem.New("%s is a plan of %s, which is not here", args[0], playbook).Fix("apply it from the project's folder, as it was planned")
			}
		}
		a.request = toApply(plan.Request(), a.request)
		return a.execute(cmd, func(p *runtime.Project) (int, error) { return p.Apply(cmd.Context(), plan) })
	}
	return cmd
}

// refusedByApply lists what it allows, so that a new flag of run's is refused until it is classified.
func refusedByApply(flag string) error {
	switch flag {
	case "again", "approve", "extra-vars", "help",
		"output", "stream", "profile", "junit", "verbose", "diff", "show-secrets",
		"forks", "timeout", "private-key", "scp-extra-args", "sftp-extra-args",
		"ask-pass", "connection-password-file", "ask-become-pass", "become-password-file",
		"ask-vault-password", "vault-id", "vault-password-file":
		return nil
	case "resume", "rerun-unknown":
		return problem.New("--%s is a flag of run", flag).Fix("to go on with an apply that stopped: drover run --resume last")
	case "check", "list-hosts", "list-tasks", "list-tags", "syntax-check":
		return problem.New("--%s runs nothing, and apply changes hosts", flag).Fix("to see the plan again: drover report FILE --format text")
	case "step":
		return problem.New("--step would change what was planned").Fix("leave it out")
	}
	return problem.New("--%s would change what was planned", flag).Fix("leave it out, since the plan holds its own; or make a new plan with it")
}

// passwordSettings are the ways to give each password. One that is typed replaces all
// that were planned, whose files this machine may not have.
var passwordSettings = [][]string{
	{"ask_pass", "connection_password_file"},
	{"become_ask_pass", "become_password_file"},
	{"ask_vault_pass", "vault_identity_list", "vault_password_file"},
}

// toApply returns the planned request, shown and approved only as the typed one says.
func toApply(planned, typed runtime.Request) runtime.Request {
	var dropped []string
	for _, ways := range passwordSettings {
		if slices.ContainsFunc(ways, func(name string) bool { return typed.Settings[name] != nil }) {
			dropped = append(dropped, ways...)
		}
	}
	settings := maps.Clone(typed.Settings)
	for name, values := range planned.Settings {
		if settings[name] == nil && !slices.Contains(dropped, name) {
			settings[name] = values
		}
	}
	planned.Settings, planned.ExtraVars = settings, slices.Concat(planned.ExtraVars, typed.ExtraVars)
	planned.Command, planned.Stream, planned.Approve, planned.Again = typed.Command, typed.Stream, typed.Approve, typed.Again
	return planned
}
