package bridge

import (
	"errors"
	"os"
	"path/filepath"

	"github.com/drover-run/drover/internal/problem"
)

// refuseImplicit names the plugins beside a playbook or in a role that Ansible
// would run unasked, and drover cannot.
func (c *Catalog) refuseImplicit(dir string) error {
	var refusals []error
	for _, k := range []kind{"vars", "callback"} {
		for _, path := range c.pythonFiles(filepath.Join(dir, k.beside())) {
			text, _ := os.ReadFile(path) // one that can't be read is refused too
			optional := capture(`(?m)^\s*((?:CALLBACK_NEEDS|REQUIRES)_(?:ENABLED|WHITELIST)\s*=\s*True|CALLBACK_TYPE\s*=\s*.stdout.)`, string(text))
			if optional == "" && !c.settings.Ignores(stem(path)) {
				refusals = append(refusals, problem.At(problem.Pos{File: path}, "drover cannot run the Python %s plugin %s", k, stem(path)).
					Fix("to run without it, put ignore_plugins = [%q] in drover.toml", stem(path)))
			}
		}
	}
	return errors.Join(refusals...)
}

// RefuseStrategy explains a strategy that is missing because it is Python, or returns nil.
func (c *Catalog) RefuseStrategy(name string) error {
	_, path, err := c.follow("strategy", name)
	if path == "" {
		return err
	}
	return problem.New("the strategy %s is the Python plugin %s, which drover cannot run", name, path).
		Fix(`write it as a Wasm strategy, with "drover plugin new"; or to use linear in its place, put ignore_plugins = [%q] in drover.toml`, name)
}
