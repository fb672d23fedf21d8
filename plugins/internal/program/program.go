// Package program is what the actions that run a user's program have in common, on
// any platform.
package program

import (
	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

// A Stop is why a program need not run: its creates or removes, and what holds of it.
type Stop struct{ Pattern, Reason string }

// Missing fails a task whose command line is empty.
func Missing(r *sdk.Result) error {
	r.Set("rc", 256)
	return sdk.Errorf("no command given").Fix("check the variables that the command is made of")
}

// Timed reports when a program ran, in the time zone of now.
func Timed(r *sdk.Result, run *abi.Exec, now *abi.Now) {
	r.Set("start", timestamp(run.Began, now.Offset))
	r.Set("end", timestamp(run.Ended, now.Offset))
	r.Set("delta", delta(run.Ended.Sub(run.Began)))
}

// Finished reports a program whose outputs were kept. Any status but 0 is an error.
func Finished(r *sdk.Result, run *abi.Exec) error {
	r.Changed = true
	r.Set("rc", run.Status)
	r.Set("stdout", run.Out)
	r.Set("stderr", run.ErrOut)
	if run.Status != 0 {
		return sdk.Errorf("non-zero return code")
	}
	return nil
}
