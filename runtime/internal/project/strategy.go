package project

import (
	"slices"
	"strings"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/sdk/abi"
)

// checkStrategy says why a play cannot name a strategy.
func (p *Project) checkStrategy(name string) error {
	if _, ok := p.Plugins.Strategy(name); ok {
		return nil
	}
	if err := p.Python.RefuseStrategy(name); err != nil {
		return err
	}
	var names []string
	for full := range p.Plugins.Names(abi.Strategy) {
		names = append(names, abi.ShortName(full))
	}
	names = slices.Compact(slices.Sorted(slices.Values(names)))
	return problem.New("there is no strategy %q", name).Fix("use one of %s", strings.Join(names, ", ")).Suggest(name, slices.Values(names))
}
