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

	secret value.Dict // as keys, the names of those that were made from a secret
}

// GatheredMark is the fact that says that other modules than setup have gathered.
const GatheredMark = "_ansible_facts_gathered"

// Gathered reports whether f includes the result of a setup, or of what stands for it.
func (f Facts) Gathered() bool { return f.Given.Has("module_setup") || f.Given.Has(GatheredMark) }

func (f Facts) merge(given value.Dict) Facts {
	short := value.NewBuilder(given.Len())
	for key, v := range given.All() {
		if name, ok := key.(string); ok && name != "ansible_local" {
			key = strings.TrimPrefix(name, "ansible_")
		}
		short.Set(key, v)
	}
	return Facts{f.Given.Merge(given), f.Short.Merge(short.Dict()), f.secret}
}

func (f Facts) conceal(names []any) Facts {
	for _, name := range names {
		f.secret = f.secret.Set(name, true)
	}
	return f
}

// Secret reports whether a fact was made from a secret, or for ansible_facts, whether any was.
func (f Facts) Secret(name string) bool {
	return f.secret.Len() > 0 && (name == "ansible_facts" || f.secret.Has(name))
}
