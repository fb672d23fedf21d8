package bridge

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/drover-run/drover/internal/problem"
)

// The kinds of plugin that take part in a run although no task names them.
const (
	callbacks   kind = "callback"
	varsPlugins kind = "vars"
)

var titles = map[kind]string{callbacks: "callback", varsPlugins: "vars plugin"}

// A Plugin is a callback or a vars plugin.
type Plugin struct {
	Name, Path string
	// Unasked says that no setting names it. Its class may still say that it needs one.
	Unasked bool
}

// unasked finds the project's plugins that need no enabling. It runs none of them.
func (c *Catalog) unasked(k kind) (found []Plugin) {
	for _, dir := range c.folders(k) {
		for _, path := range c.pythonFiles(dir) {
			text, _ := os.ReadFile(path) // Python will say what is wrong with it
			optional := capture(`(?m)^\s*((?:CALLBACK_NEEDS|REQUIRES)_(?:ENABLED|WHITELIST)\s*=\s*True|CALLBACK_TYPE\s*=\s*.stdout.)`, string(text))
			if name := stem(path); optional == "" && !c.settings.Ignores(name) && !slices.ContainsFunc(found, func(p Plugin) bool { return p.Name == name }) {
				found = append(found, Plugin{Name: name, Path: path, Unasked: true})
			}
		}
	}
	return found
}

// named finds the plugin that a setting names.
func (c *Catalog) named(k kind, setting, name string) (Plugin, error) {
	final, path, err := c.follow(k, name)
	if err == nil && path == "" {
		remedy := fmt.Sprintf("put its folder in %s_plugins", k)
		if collection, _ := split(final); collection != legacy && collection != builtin {
			remedy = fmt.Sprintf(`add %s to requirements.yml, and run "drover install"`, collection)
		} else if !c.HasCore() {
			remedy += ", and install ansible-core"
		}
		err = problem.New("%s: there is no %s named %s", setting, titles[k], name).Fix("%s; or %s", remedy, toIgnore(name))
	}
	return Plugin{Name: name, Path: path}, problem.Locate(problem.Pos{File: c.settings.Origin(setting)}, err)
}

// enabled returns the plugins of a kind that take part: those that need no enabling, then
// those of a setting. The error names each that is missing, or may not run.
func (c *Catalog) enabled(k kind, setting string, names []string) ([]Plugin, error) {
	plugins := c.unasked(k)
	var errs []error
	for _, name := range names {
		if c.settings.Ignores(name) {
			continue
		}
		plugin, err := c.named(k, setting, name)
		switch i := slices.IndexFunc(plugins, func(p Plugin) bool { return p.Path == plugin.Path }); {
		case err != nil:
			errs = append(errs, err)
		case i >= 0:
			plugins[i].Unasked = false
		default:
			plugins = append(plugins, plugin)
		}
	}
	for _, plugin := range plugins {
		errs = append(errs, c.admit(k, plugin))
	}
	return plugins, errors.Join(errs...)
}

// admit says why a plugin cannot run, if it cannot.
func (c *Catalog) admit(k kind, p Plugin) error {
	if err := c.Forbid(titles[k], p.Name, p.Path, toIgnore(p.Name)); err != nil {
		return err
	}
	if _, err := c.pluginCore(); err != nil {
		return problem.At(problem.Pos{File: p.Path}, "the %s %s is Python, and needs ansible-core 2.19 or later on this machine", titles[k], p.Name).
			Fix("install that, as with: pipx install ansible-core; or %s", toIgnore(p.Name))
	}
	return nil
}

func toIgnore(name string) string {
	return fmt.Sprintf("to run without it, put ignore_plugins = [%q] in drover.toml", name)
}

// BringsVars reports whether a playbook's folder or a role's has vars plugins.
func (c *Catalog) BringsVars(dir string) bool {
	return len(c.pythonFiles(filepath.Join(dir, varsPlugins.beside()))) > 0
}
