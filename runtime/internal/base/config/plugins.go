package config

import (
	"cmp"
	"slices"

	"github.com/drover-run/drover/runtime/internal/base/fqcn"
)

var (
	// The callbacks that drover has itself.
	ownCallbacks = []string{"default", "yaml", "minimal", "oneline", "json", "timer", "profile_tasks"}
	// Those that only change how a run looks, which is not worth making it wait for Python.
	cosmetic = []string{
		"debug", "skippy", "dense", "unixy", "selective", "actionable", "counter_enabled", "default_without_diff", "timestamp", "profile_roles",
	}
)

// Cosmetic reports whether drover shows its own output in a callback's place.
func Cosmetic(callback string) bool { return slices.Contains(cosmetic, ShortName(callback)) }

// NeedsNoPython reports whether drover has a callback itself, or it is [Cosmetic].
func NeedsNoPython(callback string) bool {
	return slices.Contains(ownCallbacks, ShortName(callback)) || Cosmetic(callback)
}

// PythonStdout reports whether stdout_callback names a plugin that Python must run.
func (s *Settings) PythonStdout() bool {
	return !NeedsNoPython(cmp.Or(s.StdoutCallback, "default")) && !s.Ignores(s.StdoutCallback)
}

// Ignores reports whether a Python plugin is in ignore_plugins, with or without its collection.
func (s *Settings) Ignores(plugin string) bool {
	return slices.Contains(s.IgnorePlugins, plugin) || slices.Contains(s.IgnorePlugins, ShortName(plugin))
}

// VarsOrder splits vars_plugins_enabled at host_group_vars, which drover has itself, and
// reports whether that is there.
func (s *Settings) VarsOrder() (before, after []string, files bool) {
	i := slices.IndexFunc(s.VarsEnabled, func(name string) bool { return fqcn.Bare(name) == "host_group_vars" })
	if i < 0 {
		return s.VarsEnabled, nil, false
	}
	return s.VarsEnabled[:i], s.VarsEnabled[i+1:], true
}
