package tool

import (
	"github.com/drover-run/drover/sdk/abi"
)

// Decline leaves the task to Ansible's module, because of what the action cannot do.
// Nothing may have been changed yet. Where that module cannot run, the task fails.
func Decline(cannot string) error {
	return &abi.Error{
		Code:    abi.ErrDeclined.Code,
		Message: "the built-in action cannot " + cannot + ", and Ansible's module is not available",
		Remedy:  "install Ansible on the controller, and leave python_modules true",
	}
}
