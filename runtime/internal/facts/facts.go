// Package facts caches what is known about hosts, for a run or beyond it. Call
// [Open] once for a run. A cache that cannot be read or written never stops the
// run: it warns, and the facts are gathered again.
package facts

import (
	"strings"

	"github.com/drover-run/drover/internal/value"
)

// Facts are one host's, under both of the names that playbooks use.
type Facts struct {
	// Given has each fact as its action named it, such as ansible_os_family.
	Given value.Dict
	// Short has them without that prefix. It is the variable ansible_facts.
	Short value.Dict
}

// Gathered reports whether f includes the result of a setup.
func (f Facts) Gathered() bool { return f.Given.Has("module_setup") }

func (f Facts) merge(given value.Dict) Facts {
	short := value.NewBuilder(given.Len())
	for key, v := range given.All() {
		if name, ok := key.(string); ok && name != "ansible_local" {
			key = strings.TrimPrefix(name, "ansible_")
		}
		short.Set(key, v)
	}
	return Facts{f.Given.Merge(given), f.Short.Merge(short.Dict())}
}
