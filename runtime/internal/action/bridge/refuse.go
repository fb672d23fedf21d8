package bridge

import "github.com/drover-run/drover/internal/problem"

// RefuseStrategy explains a strategy that is missing because it is Python, or returns nil.
func (c *Catalog) RefuseStrategy(name string) error {
	_, path, err := c.follow("strategy", name)
	if path == "" {
		return err
	}
	return problem.New("the strategy %s is the Python plugin %s, which drover cannot run", name, path).
		Fix(`write it as a Wasm strategy, with "drover plugin new"; or to use linear in its place, put ignore_plugins = [%q] in drover.toml`, name)
}
