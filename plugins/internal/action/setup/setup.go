// Package setup holds the actions that gather facts about a target.
//
// Facts come in subsets. Each says what it wants to see, as files, paths and
// lines of shell, and has a pure function from what was seen to facts. The
// wishes of the chosen subsets are merged into one script, so gathering takes
// one round trip and about twenty processes.
package setup

import (
	"slices"
	"strings"

	"github.com/drover-run/drover/plugins/internal/glob"
	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

// Plugins lists this package's plugins, for a module to register.
var Plugins = []sdk.Plugin{
	sdk.Action[setup]("ansible.builtin.setup", "ansible.windows.setup"),
	sdk.Action[gatherFacts]("ansible.builtin.gather_facts"),
}

const defaultFactPath = "/etc/ansible/facts.d"

type setup struct {
	subsets, filter []string
	timeout         int
	factPath        string
}

func (a *setup) Declare(s *sdk.Spec) {
	s.Doc("Gathers facts about the target, in one round trip. " +
		"Hardware, network and virtualization facts are gathered on Linux only; other systems are untried.")
	s.CheckMode()
	s.Strings(&a.subsets, "gather_subset", "Which facts to gather beyond the minimal ones: all, min, hardware, network, virtual, facter, ohai, "+
		"or a smaller subset such as pkg_mgr. A leading ! leaves one out.").Default([]string{"all"})
	s.Int(&a.timeout, "gather_timeout", "Seconds to wait for the sizes of a mount. LVM and sg_inq get 30 times as long.").Default(10)
	s.Strings(&a.filter, "filter", "Shell patterns. Only the facts whose names match one are returned.")
	s.Path(&a.factPath, "fact_path", "The folder of *.fact files, which become ansible_local. "+
		"On Windows it has no default, and NAME.ps1 or NAME.json in it becomes ansible_NAME.").Default(defaultFactPath)
	s.Platform(abi.AnyPlatform)
	s.Returns("ansible_facts", "The facts.")
}

func (a *setup) Run(h *sdk.Host, r *sdk.Result) error {
	if len(a.subsets) == 0 {
		a.subsets = []string{"all"}
	}
	if h.Windows {
		return a.runOnWindows(h, r)
	}
	chosen, err := choose(subsets(), a.subsets)
	if err != nil {
		return err
	}
	// A variable that cannot be evaluated before there are facts names no interpreter.
	interpreter, _ := h.Variable("ansible_python_interpreter")
	python, _ := interpreter.(string)
	writes := slices.ContainsFunc(chosen, func(s subset) bool { return s.writes })
	probe := abi.Exec{Script: script(chosen, a.timeout, a.factPath, python), ReadOnly: !writes, Scratch: writes}
	if err := h.Do(&probe); err != nil {
		return sdk.Errorf("gather facts: %w", err)
	}
	m, complete := observe(probe.Stdout)
	if !complete {
		return sdk.Errorf("gather facts: the probe stopped early, with status %d: %s", probe.Status, probe.Stderr).
			Fix("check that the target's /bin/sh is a POSIX shell")
	}
	if program := word(m.output("stuck"), 0); program != "" {
		return sdk.Errorf("gather facts: %s did not answer in 30 times gather_timeout", program).
			Fix(`look for a disk that does not respond, raise gather_timeout, or give gather_subset "!hardware"`)
	}
	a.report(r, collect(chosen, m))
	if found, _ := m.python(); found != "" && (python == "" || strings.HasPrefix(python, "auto")) {
		r.Fact("discovered_interpreter_python", found)
	}
	return nil
}

func (a *setup) report(r *sdk.Result, f facts) {
	for _, warning := range f.warnings {
		r.Warn("%s", warning)
	}
	r.Set("ansible_facts", filter(append(f.list, abi.DictOf("gather_subset", a.subsets, "module_setup", true)...), a.filter))
}

type gatherFacts struct{ setup }

func (a *gatherFacts) Declare(s *sdk.Spec) {
	a.setup.Declare(s)
	s.Doc("Gathers facts with setup, or with the actions that the setting facts_modules names. A play runs it first, unless told not to.")
	s.Bool(new(bool), "parallel", "Whether several fact modules run at once, as they do by default.")
}

// facts are what the subsets have found so far.
type facts struct {
	list     abi.Dict
	warnings []string
}

// add takes alternating names, without their prefix, and values.
func (f *facts) add(pairs ...any) {
	for _, pair := range abi.DictOf(pairs...) {
		name, _ := pair.Key.(string)
		f.list = append(f.list, abi.Pair{Key: "ansible_" + name, Value: pair.Value})
	}
}

func (f *facts) warn(format string, args ...any) {
	f.warnings = append(f.warnings, sdk.Sprintf(format, args...))
}

func collect(chosen []subset, m *machine) facts {
	var f facts
	for _, s := range chosen {
		if !s.linux || m.uname().system == "Linux" {
			s.find(m, &f)
		}
	}
	return f
}

// filter keeps the facts that match a pattern, which may lack the prefix.
func filter(all abi.Dict, patterns []string) abi.Dict {
	if len(patterns) == 0 || slices.Contains(patterns, "") {
		return all
	}
	return slices.DeleteFunc(all, func(fact abi.Pair) bool {
		name, _ := fact.Key.(string)
		return !slices.ContainsFunc(patterns, func(pattern string) bool {
			return glob.Match(pattern, name) || glob.Match(pattern, strings.TrimPrefix(name, "ansible_"))
		})
	})
}
