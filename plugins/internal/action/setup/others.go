package setup

import (
	"strings"

	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

// These subsets ask the fact programs of Puppet and Chef, where they are installed.
var (
	facterSubset = otherProgram("facter", `(PATH=$PATH:/opt/puppetlabs/bin; facter --puppet --json || facter --json)`)
	ohaiSubset   = otherProgram("ohai", "ohai")
)

// otherProgram returns the subset of a program that prints a JSON object. Its
// facts take its name for their prefix.
func otherProgram(name, command string) subset {
	return subset{
		name:   name,
		writes: true,
		script: "section " + name + "; if has " + name + " || [ -x /opt/puppetlabs/bin/" + name + " ]; then " + command + "; fi",
		find: func(m *machine, f *facts) {
			if m.output(name) == "" {
				return
			}
			parsed, _ := sdk.ParseJSON(m.output(name))
			found, ok := parsed.(abi.Dict)
			if !ok {
				f.warn("%s printed no JSON object, so its facts are missing", name)
			}
			for _, fact := range found {
				key, _ := fact.Key.(string)
				f.list = append(f.list, abi.Pair{Key: name + "_" + strings.ReplaceAll(key, "-", "_"), Value: fact.Value})
			}
		},
	}
}
