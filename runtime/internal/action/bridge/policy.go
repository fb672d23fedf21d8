package bridge

import (
	"fmt"
	"strings"

	"github.com/drover-run/drover/internal/problem"
)

// A Policy says what may be done with Python plugins, which run on the controller
// and outside the sandbox. The zero Policy allows them.
type Policy struct {
	// TOML says that a playbook of the run is TOML. Such a playbook can promise that only
	// sandboxed code runs here, so plugins then need python_plugins = true.
	TOML bool
	// Survey says that the playbooks are only checked. Plugins are then found by
	// reading their files, and imported only under python_plugins = true.
	Survey bool
	// Notice is told of each plugin that runs.
	Notice func(text string)
}

// AllowsPlugins reports whether a run may use Python plugins.
func (c *Catalog) AllowsPlugins() bool {
	return c.settings.PythonPlugins == "true" || c.settings.PythonPlugins != "false" && !c.Policy.TOML
}

// ImportsPlugins reports whether this process may execute a plugin's code.
func (c *Catalog) ImportsPlugins() bool {
	return c.settings.PythonPlugins == "true" || c.AllowsPlugins() && !c.Policy.Survey
}

// Forbid returns the error for a plugin that is not allowed, and nil if plugins are.
// Instead says what else the user can do.
func (c *Catalog) Forbid(kind, name, path, instead string) error {
	if c.AllowsPlugins() {
		return nil
	}
	why := "python_plugins is false"
	if c.settings.PythonPlugins != "false" {
		why = "those are off for TOML playbooks"
	}
	return problem.New("%w", Unrunnable{fmt.Errorf("the %s %s is the Python plugin %s, and %s", kind, name, path, why)}).
		Fix("to run it outside the sandbox, put python_plugins = true in drover.toml; or %s", instead)
}

// Unrunnable is in the error of a Python plugin that is forbidden, or cannot be imported.
type Unrunnable struct{ error }

// unloadable explains the error, if any, from importing a plugin.
func unloadable(kind, name, path string, err error) error {
	if err == nil {
		return nil
	}
	cause, remedy, found := strings.Cut(err.Error(), "\n  fix: ")
	if !found {
		remedy = "install what it imports into the Python that ansible-core runs on, or correct it"
	}
	return problem.New("%w", Unrunnable{fmt.Errorf("the %s %s is the Python plugin %s, which cannot be loaded: %s", kind, name, path, cause)}).Fix("%s", remedy)
}

// Announce tells the user, one time, that a plugin is about to run.
func (c *Catalog) Announce(kind, name string) {
	c.notice(fmt.Sprintf("The %s %s is Python, and runs on this machine outside the sandbox", kind, name))
}

func (c *Catalog) notice(text string) {
	if _, again := c.announced.LoadOrStore(text, true); !again && c.Policy.Notice != nil {
		c.Policy.Notice(text)
	}
}
