package files

import (
	"path"
	"slices"

	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

// Absolute reports whether one Mkdir or Write can set all of the attributes. Otherwise
// they depend on what the new path inherits, or take a program of their own.
func (a *Attrs) Absolute() bool { return !needsUmask(a.Mode) && !a.surveysPaths() }

// MakeDirectories makes paths and their missing parents, and then gives the attributes
// to each that it made. It takes two round trips, and is for those that are not
// [Attrs.Absolute].
func (a *Attrs) MakeDirectories(h *sdk.Host, paths ...string) error {
	var all []string
	for _, path := range paths {
		for ; path != Dir(path); path = Dir(path) {
			all = append(all, path)
		}
	}
	slices.Sort(all)
	all = slices.Compact(all)
	slices.Reverse(all) // the deepest first, so that a mode without x shuts no path still to come
	// A path with .. may be missing only until the directory before that is made.
	var plain []string
	for _, name := range all {
		plain = append(plain, path.Clean(name))
	}
	before, after := new(Attrs).Probes(true, append(plain, all...)...), a.Probes(true, all...)
	ops := Ops(before...)
	for _, path := range paths {
		ops = append(ops, &abi.Mkdir{Path: path})
	}
	if err := h.Apply(nil, append(ops, Ops(after...)...)...); err != nil {
		return err
	}
	ops = nil
	for i, probe := range after {
		if before[i].Node().Exists() || before[len(all)+i].Node().Exists() {
			continue
		}
		change, err := a.Plan(probe.Node())
		if err != nil {
			return err
		}
		ops = append(ops, change.Ops()...)
	}
	return Apply(h, ops...)
}
