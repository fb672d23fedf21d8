package setup

import (
	"slices"
	"strings"

	"github.com/drover-run/drover/sdk"
)

// A subset is a group of facts that are found together. Its lists are words
// separated by spaces.
type subset struct {
	name    string
	aliases string // other names for it in gather_subset
	needs   string // subsets that come with it
	minimal bool
	linux   bool // only Linux has these facts
	writes  bool // its script may: it takes a lock, or runs programs that are not the system's

	files  string // shell patterns of files to read
	paths  string // of paths whose presence matters
	links  string // of links whose targets matter
	order  string // of folders whose names are to come in the kernel's order, as Ansible's do
	script string // shell that prints sections; see prelude for its functions
	find   func(*machine, *facts)
}

func subsets() []subset {
	return []subset{
		envSubset, platformSubset, distributionSubset, lsbSubset, userSubset, dateSubset, pythonSubset,
		pkgMgrSubset, serviceMgrSubset, systemdSubset, selinuxSubset, apparmorSubset, fipsSubset, capsSubset,
		cmdlineSubset, dnsSubset, keysSubset, chrootSubset, loadSubset, iscsiSubset, nvmeSubset, wwnSubset,
		virtualSubset, hardwareSubset, networkSubset, facterSubset, ohaiSubset, localSubset,
	}
}

func (s subset) names() []string { return append(strings.Fields(s.aliases), s.name) }

// choose interprets gather_subset. The minimal subsets are in unless left out,
// and a name that is asked for beats any exclusion.
func choose(all []subset, terms []string) ([]subset, error) {
	for _, term := range terms {
		known := func(s subset) bool { return slices.Contains(s.names(), term) }
		if term != "all" && term != "min" && !strings.HasPrefix(term, "!") && !slices.ContainsFunc(all, known) {
			return nil, badSubset(term, all)
		}
	}
	var wanted []string
	for _, s := range all {
		if s.wanted(terms) {
			wanted = append(append(wanted, s.name), strings.Fields(s.needs)...)
		}
	}
	return slices.DeleteFunc(all, func(s subset) bool { return !slices.Contains(wanted, s.name) }), nil
}

// wanted reports whether any of the subset's names survives terms.
func (s subset) wanted(terms []string) bool {
	has := func(term string) bool { return slices.Contains(terms, term) }
	return slices.ContainsFunc(s.names(), func(name string) bool {
		switch {
		case has(name):
			return true
		case has("!"+name) || has("!"+s.name):
			return false
		case s.minimal && name == s.name:
			return !has("!min")
		}
		return has("all") && !has("!all")
	})
}

func badSubset(term string, all []subset) error {
	var names []string
	for _, s := range all {
		names = append(names, s.names()...)
	}
	slices.Sort(names)
	return sdk.Errorf("Bad subset '%s' given to Ansible. gather_subset options allowed: all, min, %s", term, strings.Join(names, ", "))
}
