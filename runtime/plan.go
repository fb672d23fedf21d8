package runtime

import (
	"context"
	"errors"
	"io"

	"github.com/drover-run/drover/runtime/internal/record/plan"
)

// ExitChanges is the exit code of a plan in which something would change.
const ExitChanges = 3

// A Plan is what a request would change, and all that [Project.Apply] needs to hold a run to it.
type Plan struct {
	review  Review
	request Request
}

// A Review is what a plan shows. It has Steps, and the methods Totals and Drifted.
type Review = plan.Review

// Plan finds out what Run would change, and changes nothing. The exit code is 0 if nothing
// would, [ExitChanges] if something would or may, and otherwise as Run's. If hosts failed,
// there is a plan to read, but not to apply.
func (p *Project) Plan(context.Context) (_ *Plan, exitCode int, err error) {
	return nil, 1, errors.ErrUnsupported
}

// Apply runs a plan, in a project that was opened with its [Plan.Request]. It changes
// nothing unless everything is as planned, and then only what was planned.
func (p *Project) Apply(context.Context, *Plan) (exitCode int, err error) {
	return 1, errors.ErrUnsupported
}

// Review returns what the plan shows.
func (p *Plan) Review() *Review { return &p.review }

// Request returns what was planned, without the variables that [Plan.Needs] names.
func (p *Plan) Request() Request { return p.request }

// Needs names the variables that must be given again, since the plan does not hold their values.
func (p *Plan) Needs() []string { return nil }

// Save writes the plan's file.
func (p *Plan) Save(io.Writer) error { return errors.ErrUnsupported }

// ErrNoPlan is the error for a file that does not begin as a plan does.
var ErrNoPlan = errors.New("it is not a plan")

// ReadPlan reads what [Plan.Save] wrote, and refuses a file that is damaged or edited.
func ReadPlan(io.Reader) (*Plan, error) { return nil, errors.ErrUnsupported }

// MergeReviews folds the reviews of a run's slices into one, which has no ID.
func MergeReviews(reviews ...*Review) *Review { return reviews[0] }
