package web

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"strings"

	"go.temporal.io/api/serviceerror"

	"github.com/drover-run/drover/cmd/drover-cluster/internal/client"
	"github.com/drover-run/drover/internal/problem"
)

var (
	errNoPage  = problem.New("the console has no page at this address").Fix("choose one from the menu")
	errBadForm = problem.New("the form is damaged, or larger than %d KB", maxForm>>10).Fix("reload the page, and keep large values in the project")
)

// away is the error of a Temporal that does not answer.
type away struct{ error }

// A trouble is an error, as a page tells it.
type trouble struct {
	Title, Cause, Remedy string

	status int
}

func explain(err error) *trouble {
	if err == nil {
		return nil
	}
	t := &trouble{Title: "That did not work", status: http.StatusUnprocessableEntity}
	switch {
	case is[away](err) || is[*serviceerror.Unavailable](err):
		t = &trouble{Title: "Temporal does not answer", Remedy: "see that it runs and can be reached from this machine", status: http.StatusServiceUnavailable}
	case errors.Is(err, client.ErrNoWorker):
		t = &trouble{Title: "No worker answers", Cause: "Only a worker can say what you may launch and read.", Remedy: "start one with: drover-cluster worker", status: http.StatusServiceUnavailable}
	case timedOut(err):
		t = &trouble{Title: "The cluster did not answer in time", Remedy: "an order may still take effect, so look at the launch or the history before you send it again", status: http.StatusGatewayTimeout}
	case is[client.Refusal](err):
		t = &trouble{Title: "This is not permitted", status: http.StatusForbidden}
	case errors.Is(err, errNoPage) || is[*serviceerror.NotFound](err):
		t = &trouble{Title: "Not found", status: http.StatusNotFound}
	}
	// A worker's problem arrives as text, so the remedy is found in that.
	const fix = "\n  fix: "
	if t.Cause = cmp.Or(t.Cause, err.Error()); strings.Count(t.Cause, fix) == 1 {
		t.Cause, t.Remedy, _ = strings.Cut(t.Cause, fix)
	}
	return t
}

// passing reports whether there is a trouble that may end by itself.
func (t *trouble) passing() bool { return t != nil && t.status >= http.StatusInternalServerError }

// troubled returns the page for an error. If the error may pass, the page is fetched again.
func troubled(err error) page {
	t := explain(err)
	p := page{Template: "trouble", Title: t.Title, Data: t, status: t.status}
	if t.passing() {
		p.Refresh = seldom
	}
	return p
}

func timedOut(err error) bool {
	return errors.Is(err, context.DeadlineExceeded) || is[*serviceerror.DeadlineExceeded](err)
}

func is[E error](err error) bool {
	_, ok := errors.AsType[E](err)
	return ok
}
