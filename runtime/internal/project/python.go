package project

import (
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/drover-run/drover/runtime/internal/action/bridge"
	"github.com/drover-run/drover/runtime/internal/base/config"
	"github.com/drover-run/drover/runtime/internal/base/event"
)

// installed is the loader's view of the catalog. A playbook or a role may bring vars
// plugins, which then have a say in every host's variables.
type installed struct {
	*bridge.Catalog
	project  *Project
	withVars sync.Map // the folders that have brought some
}

func (i *installed) AddPlugins(dir string) {
	if i.Catalog.AddPlugins(dir); !i.BringsVars(dir) {
		return
	}
	if _, known := i.withVars.LoadOrStore(dir, true); !known {
		i.project.varsPlugins.Close()
		i.project.Inventory.ForgetVars()
	}
}

// PythonCallbacks finds those of a run, once its playbooks are loaded, and runs none. Stdout
// says that stdout_callback is to make the output. The error names each that cannot run.
func (p *Project) PythonCallbacks(stdout bool) (set bridge.CallbackSet, err error) {
	s := p.Settings
	for _, name := range append(slices.Clip(s.Callbacks), s.StdoutCallback) {
		if config.Cosmetic(name) && !s.Ignores(name) && (name == s.StdoutCallback || !p.Python.OwnCallback(name)) {
			p.notice("The callback %s only changes how a run looks, so drover shows its own output", name)
		}
	}
	var stdoutErr error
	if stdout && s.PythonStdout() {
		set.Stdout, stdoutErr = p.Python.StdoutCallback()
	}
	set.Others, err = p.Python.Callbacks(slices.DeleteFunc(slices.Clone(s.Callbacks), func(name string) bool {
		_, inModule := p.Plugins.Callback(name)
		return inModule || config.NeedsNoPython(name) && !p.Python.OwnCallback(name)
	}))
	return set, errors.Join(stdoutErr, err)
}

// StartVarsPlugins loads them, so that one that cannot run is found before any host is touched.
func (p *Project) StartVarsPlugins() error {
	_, err := p.varsPlugins.Stages()
	return err
}

// SurveyPython returns what would keep callbacks and vars plugins from running.
func (p *Project) SurveyPython() []error {
	_, callbackErr := p.PythonCallbacks(true)
	plugins, varsErr := p.varsPlugins.Enabled()
	for _, plugin := range plugins {
		if varsErr == nil && !p.Python.ImportsPlugins() {
			p.notice("The vars plugin %s is Python, so this check lacks its variables; with python_plugins = true it would run", plugin.Name)
		}
	}
	return leaves(errors.Join(callbackErr, varsErr))
}

// leaves takes joined errors apart.
func leaves(err error) (errs []error) {
	switch err := err.(type) { //nolint:errorlint // what wraps one has more to say
	case nil:
		return nil
	case interface{ Unwrap() []error }:
		for _, inner := range err.Unwrap() {
			errs = append(errs, leaves(inner)...)
		}
		return errs
	}
	return []error{err}
}

func (p *Project) notice(format string, args ...any) {
	p.options.Log(event.Message{Level: event.Notice, Text: fmt.Sprintf(format, args...)})
}

// AnsibleCore returns the version of the installed ansible-core, and its package's folder.
func AnsibleCore() (version, root string, installed bool) { return bridge.Core() }
