package connect

import (
	"slices"

	"github.com/drover-run/drover/hostfuncs"
	"github.com/drover-run/drover/internal/value"
)

// Route says where a target is and as whom it acts, and nothing of how it logs in. Both
// are empty for the controller's own user, and for a target that is not a pool's.
func Route(of hostfuncs.Target) (address, user string) {
	t, ok := of.(*target)
	if !ok {
		return "", ""
	}
	if t.connection != "local" {
		address, user = t.connection, loginUser(t.connection, t.declared, t.args)
		for i, arg := range t.declared.Args {
			if t.args[i] != nil && (slices.Contains(arg.Variables, "ansible_host") || slices.Contains(arg.Variables, "ansible_port")) {
				address += " " + value.Str(t.args[i])
			}
		}
	}
	if t.become != nil {
		user = t.become.User
	}
	return address, user
}
