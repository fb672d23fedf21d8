package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/drover-run/drover/cmd/drover-cluster/internal/client"
	"github.com/drover-run/drover/cmd/drover-cluster/internal/order"
)

func (a *app) jobs() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:     "jobs [JOB]",
		Short:   "List the jobs that you may launch, with their variables",
		Example: "  drover-cluster jobs\n  drover-cluster jobs deploy --json",
		Args:    cobra.MaximumNArgs(1),
		RunE: a.signing(func(ctx context.Context, c *client.Client, args []string) error {
			catalog, err := c.Jobs(ctx)
			if err != nil {
				return err
			}
			jobs := catalog.Jobs
			if len(args) > 0 {
				job := catalog.Job(args[0])
				if job == nil {
					return client.Refusal(client.NoSuchJob(catalog, args[0]).Error())
				}
				jobs = []order.Job{*job}
			}
			if len(jobs) == 0 {
				fmt.Fprintf(a.errs, "%s has no role for any job; have one added to the workers' file\n", line(catalog.User))
			}
			if asJSON {
				return printEach(a.out, jobs)
			}
			for i, job := range jobs {
				if i > 0 {
					fmt.Fprintln(a.out)
				}
				printJob(a.out, job)
			}
			return nil
		}),
	}
	a.keyFlag(cmd)
	cmd.Flags().BoolVar(&asJSON, "json", false, "print a JSON object for each")
	return cmd
}

// printEach prints a line of JSON for each item.
func printEach[T any](w io.Writer, items []T) error {
	for _, item := range items {
		if err := json.NewEncoder(w).Encode(item); err != nil {
			return err
		}
	}
	return nil
}

func printJob(w io.Writer, job order.Job) {
	fmt.Fprintln(w, strings.TrimSuffix(line(job.Name+": "+oneLine(job.Description)), ": "))
	facts := []string{job.Playbook + " on " + job.Inventory, "you may only check and plan it"}
	if job.MayRun {
		facts[1] = "you may run it"
	}
	if job.Approval != "" {
		facts = append(facts, "its "+job.Approval+" needs approval")
	}
	if len(job.Allow) > 0 {
		allows := "it allows"
		for _, option := range job.Allow {
			allows += " " + order.Flag(option)
		}
		facts = append(facts, allows)
	}
	fmt.Fprintf(w, "  %s\n", line(strings.Join(facts, "; ")))
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, v := range job.Variables {
		fmt.Fprintf(table, "  %s\t%s\t%s\n", line(v.Name), line(rulesOf(v)), line(oneLine(v.Description)))
	}
	_ = table.Flush() // a Builder takes everything
	for row := range strings.Lines(text.String()) {
		fmt.Fprintln(w, strings.TrimRight(row, " \n"))
	}
}

func rulesOf(v order.NamedVariable) string {
	rules := []string{cmp.Or(v.Type, "any value")}
	if v.Secret {
		rules[0] = "secret"
	}
	if len(v.Choices) > 0 {
		rules[0] += " (" + v.ChoicesText() + ")"
	}
	if v.Default != nil {
		rules = append(rules, "default "+cmp.Or(v.Default.String(), `""`))
	} else if v.Required {
		rules = append(rules, "required")
	}
	return strings.Join(rules, ", ")
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }
