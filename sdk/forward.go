package sdk

import "github.com/drover-run/drover/sdk/abi"

// Forward hands the task to another action of this module, as package hands it to
// apt. The name is the one that it was registered with first.
func (h *Host) Forward(r *Result, action string, args abi.Dict) error {
	op := abi.Arguments{Action: action, Given: args}
	if err := h.Do(&op); err != nil {
		return err
	}
	return bind(abi.Action, action, op.Args).(Actor).Run(h, r)
}
