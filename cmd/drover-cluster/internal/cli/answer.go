package cli

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/drover-run/drover/cmd/drover-cluster/internal/client"
	"github.com/drover-run/drover/cmd/drover-cluster/internal/launch"
	"github.com/drover-run/drover/internal/problem"
)

func (a *app) approve() *cobra.Command {
	return a.answer(true, &cobra.Command{
		Use:     "approve ID|last",
		Short:   "Show what a launch waits for, and let it go on",
		Example: `  drover-cluster approve 3f2a9c1d7b604e58 --note "change 1207"`,
	})
}

func (a *app) reject() *cobra.Command {
	return a.answer(false, &cobra.Command{
		Use:     "reject ID|last",
		Short:   "Show what a launch waits for, and say no to it",
		Example: `  drover-cluster reject 3f2a9c1d7b604e58 --note "not before Monday"`,
	})
}

func (a *app) answer(approve bool, cmd *cobra.Command) *cobra.Command {
	var note, choice string
	cmd.Args = cobra.ExactArgs(1)
	cmd.RunE = a.signing(func(ctx context.Context, c *client.Client, args []string) error {
		r, err := find(ctx, c.Cluster, args[0])
		if err != nil {
			return err
		}
		q, err := choose(r, choice)
		if err != nil {
			return err
		}
		printHeading(a.out, r)
		if q.Of == launch.OfPlan {
			// Nobody is to approve a plan that could not be shown.
			if err := a.writeReview(ctx, c, r); err != nil && approve {
				return err
			}
		}
		fmt.Fprintln(a.out, questionLine(q))
		if choice == "" && term.IsTerminal(int(os.Stdin.Fd())) {
			if err := a.confirm(ctx, cmd.Name()); err != nil {
				return err
			}
		}
		defer a.explainWait()()
		if err := c.Answer(ctx, r, q.ID, approve, note); err != nil {
			return err
		}
		done := answerWord(approve) + " " + r.ID
		if q.Of == launch.OfStrategy {
			if fresh, err := c.Cluster.Refresh(ctx, r); err == nil { // or else less is known of the slice
				q = cmp.Or(fresh.Question(q.ID), q)
			}
			done = fmt.Sprintf("recorded the answer to %s: %s", r.ID, prospect(q.Asker(), r.Pin().HeartbeatTimeout, time.Now()))
		}
		fmt.Fprintf(a.out, "%s; to see it end: drover-cluster status --wait %s\n", done, r.ID)
		return nil
	})
	a.keyFlag(cmd)
	cmd.Flags().StringVar(&note, "note", "", "keep this `TEXT` with the answer in the history")
	cmd.Flags().StringVar(&choice, "question", "", "answer only the question whose `ID` begins so, and ask for no confirmation")
	return cmd
}

// prospect says whether a slice will hear an answer. Only its silence tells that its worker has died.
func prospect(a *launch.Attempt, timeout time.Duration, now time.Time) string {
	const missed = 3 // of the ten heartbeats in a time-out
	switch silence := now.Sub(a.Heard); {
	case a.Fate == launch.Lost:
		return fmt.Sprintf("slice %d is lost, and may never have heard it", a.Slice)
	case a.Fate != "":
		return fmt.Sprintf("slice %d has ended", a.Slice)
	case !a.Heard.IsZero() && silence > timeout*missed/10:
		return fmt.Sprintf("slice %d may never hear it, since its worker %s has been silent for %v, and after %v the slice is lost",
			a.Slice, line(a.Worker), silence.Round(time.Second), timeout)
	}
	return fmt.Sprintf("slice %d acts on it if its worker is still running", a.Slice)
}

// choose returns the one open question whose ID has a prefix.
func choose(r *launch.Record, prefix string) (*launch.Question, error) {
	open := slices.DeleteFunc(r.OpenQuestions(), func(q *launch.Question) bool { return !strings.HasPrefix(q.ID, prefix) })
	switch {
	case len(open) == 1:
		return open[0], nil
	case len(open) > 1:
		text := fmt.Sprintf("%s has %d open questions", r.ID, len(open))
		for _, q := range open {
			text += "\n" + questionLine(q)
		}
		return nil, problem.New("%s", text).Fix("choose one with --question ID")
	case prefix != "":
		return nil, problem.New("%s has no open question %.80q", r.ID, prefix).Fix("drover-cluster status %s shows its questions", r.ID)
	}
	return nil, problem.New("%s waits for no answer", r.ID).Fix("drover-cluster status %s shows where it is", r.ID)
}

// confirm lets the caller read what was shown before they answer it.
func (a *app) confirm(ctx context.Context, verb string) error {
	fmt.Fprintf(a.errs, "%s it? [y/N] ", verb)
	typed := make(chan string, 1)
	go func() {
		text, _ := bufio.NewReader(os.Stdin).ReadString('\n') // the input's end is a no
		typed <- strings.ToLower(strings.TrimSpace(text))
	}()
	select {
	case <-ctx.Done():
		return ctx.Err()
	case text := <-typed:
		if text != "y" && text != "yes" {
			return errors.New("no answer was sent")
		}
		return nil
	}
}

func (a *app) cancel() *cobra.Command {
	var kill bool
	cmd := &cobra.Command{
		Use:     "cancel ID|last",
		Short:   "Let a launch's running tasks finish, and start no other",
		Example: "  drover-cluster cancel 3f2a9c1d7b604e58",
		Args:    cobra.ExactArgs(1),
		RunE: a.signing(func(ctx context.Context, c *client.Client, args []string) error {
			r, err := find(ctx, c.Cluster, args[0])
			if err != nil {
				return err
			}
			defer a.explainWait()()
			if err := c.Cancel(ctx, r, kill); err != nil {
				return err
			}
			fmt.Fprintf(a.out, "cancelled %s; to see it end: drover-cluster status --wait %[1]s\n", r.ID)
			return nil
		}),
	}
	a.keyFlag(cmd)
	cmd.Flags().BoolVar(&kill, "kill", false, "kill running tasks too")
	return cmd
}

// explainWait says what a command waits for, unless done is called soon.
func (a *app) explainWait() (done func() bool) {
	return time.AfterFunc(explainAfter, func() {
		fmt.Fprintln(a.errs, "waiting for a worker to judge it; drover-cluster workers lists them")
	}).Stop
}
