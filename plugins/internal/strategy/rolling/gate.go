package rolling

import (
	"time"

	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

// question is the name by which --approve answers.
const question = "rolling"

// gate waits until the next wave may begin, or stops the run.
func (r *rollout) gate() error {
	if !r.Check && r.waves > 0 && (r.approve == "each" || r.approve == "after_first" && !r.approved) {
		yes, err := r.Ask(question, sdk.Sprintf("Wave %d is through. Go on?", r.waves))
		if err != nil {
			return err
		}
		if r.declined = !yes; r.declined {
			r.Stop(sdk.Sprintf("wave %d was not approved", r.waves+1))
			return nil
		}
		r.approved, r.stale = true, true
		r.Remember(abi.DictOf(approvedKey, true))
	}
	waited, err := r.awaitWindow()
	r.stale = r.stale || waited
	return err
}

// awaitWindow returns once the window is open.
func (r *rollout) awaitWindow() (waited bool, _ error) {
	for ; r.window != nil && !r.Check; waited = true {
		now, err := r.NowIn(r.window.zone)
		if err != nil {
			return waited, err
		}
		left := r.window.opensIn(now)
		if left == 0 {
			break
		}
		if !waited {
			r.Decide("wait", "until the window opens on "+now.Add(left).Format("Monday at 15:04"))
		}
		// A zone changes its offset only on a quarter of an hour, so look again at each.
		const quarter = 15 * time.Minute
		r.Sleep(min(left, now.Truncate(quarter).Add(quarter).Sub(now)) + time.Millisecond)
	}
	return waited, nil
}
