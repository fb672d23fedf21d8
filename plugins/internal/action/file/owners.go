package file

import (
	"strconv"

	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

// An accountCheck looks for a user or group that a task names. Check mode needs
// it, since that never gets as far as the chown which would complain.
type accountCheck struct {
	abi.Exec
	noun, id, name string
}

const lookUpAccount = `if command -v getent >/dev/null; then getent -- "$1" "$2"; else cut -d: -f1,3 "/etc/$1" | tr : '\n' | grep -Fxe "$2"; fi`

func (f *file) accountChecks() (checks []*accountCheck) {
	add := func(database, noun, id, name string) {
		if name != "" {
			checks = append(checks, &accountCheck{abi.Exec{Utility: true, ReadOnly: true, Script: "set -- " + sdk.Quote(database, name) + "; " + lookUpAccount}, noun, id, name})
		}
	}
	add("passwd", "user", "uid", f.Owner)
	add("group", "group", "gid", f.Group)
	return checks
}

func (c *accountCheck) report(r *sdk.Result) {
	if c.Err != nil || c.Status == 0 {
		return
	}
	name := c.name
	if _, err := strconv.Atoi(name); err == nil {
		name = "with " + c.id + " " + name
	}
	r.Warn("failed to look up %s %s: a real run needs an earlier task to add it", c.noun, name)
}
