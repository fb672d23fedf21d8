package bridge

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/realansible"
	"github.com/drover-run/drover/runtime/internal/lang"
)

// A core is the user's installation of ansible-core.
type core struct {
	python  string // that it runs on
	root    string // its package's folder
	version string
}

// program is the one of Ansible's commands that drover never stands in for.
const program = "ansible-galaxy"

var errNoCore = errors.New("ansible-core is not installed: there is no " + program + " on PATH")

const installCore = "install it on this machine, as with: pipx install ansible-core"

func findCore() (*core, error) {
	path, ok := realansible.Find(program)
	if !ok {
		return nil, errNoCore
	}
	if c := coreBeside(path); c != nil {
		return c, nil
	}
	// A wrapper script, such as pyenv's or Nix's, must be asked.
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	out, err := exec.CommandContext(ctx, path, "--version").Output()
	c := &core{
		python:  capture(`(?m)python version = .*\((/.*)\)$`, string(out)),
		root:    capture(`(?m)ansible python module location = (.*)$`, string(out)),
		version: capture(`\[core ([^\]]+)\]`, string(out)),
	}
	if err != nil || c.python == "" || c.root == "" {
		return nil, errors.Join(errors.New(path+" --version does not say where ansible-core is"), err)
	}
	return c, nil
}

// coreBeside recognises the usual layout without starting Python, which would
// take longer than the rest of a short run.
func coreBeside(program string) *core {
	roots := packagesBeside(program, "ansible")
	f, err := os.Open(program)
	if err != nil {
		return nil
	}
	defer f.Close()
	line, _ := bufio.NewReader(f).ReadSlice('\n') // without a first line there is no match
	python := capture(`^#! ?(/\S*/python[0-9.]*)\s`, string(line))
	if len(roots) != 1 || python == "" {
		return nil
	}
	release, err := os.ReadFile(filepath.Join(roots[0], "release.py"))
	if err != nil {
		return nil
	}
	return &core{python: python, root: roots[0], version: capture(`__version__ = ['"](.*)['"]`, string(release))}
}

// packagesBeside finds a Python package under the prefix that a program is installed in.
func packagesBeside(program, name string) []string {
	program, err := filepath.EvalSymlinks(program)
	if err != nil {
		return nil
	}
	// A prefix that is a bad pattern finds none.
	found, _ := filepath.Glob(filepath.Join(filepath.Dir(filepath.Dir(program)), "lib*/python3*/*-packages", name))
	var dirs []string
	for _, dir := range found {
		// lib64 and python3.1 may be links to their neighbours.
		if dir, err := filepath.EvalSymlinks(dir); err == nil && (len(dirs) == 0 || dirs[len(dirs)-1] != dir) {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}

// bundledCollections finds those of the "ansible" package, which keeps them among Python's.
func bundledCollections() []string {
	path, ok := realansible.Find(program)
	if !ok {
		return nil
	}
	if found := packagesBeside(path, "ansible_collections"); len(found) > 0 || coreBeside(path) != nil {
		return found
	}
	if c, err := findCore(); err == nil {
		return []string{filepath.Join(filepath.Dir(c.root), "ansible_collections")}
	}
	return nil
}

// pluginCore returns ansible-core, if plugins can run on it.
func (c *Catalog) pluginCore() (*core, error) {
	core, err := c.core()
	if err != nil {
		return nil, problem.New("%w", err).Fix(installCore)
	}
	// Before 2.19, text that a plugin is handed may be evaluated as a template.
	var major, minor int
	if _, _ = fmt.Sscanf(core.version, "%d.%d", &major, &minor); major*100+minor < 219 {
		return nil, problem.New("Python plugins need ansible-core 2.19 or later, and %s is %s", core.root, core.version).Fix("upgrade it")
	}
	return core, nil
}

// HasCore reports whether ansible-core is installed.
func (c *Catalog) HasCore() bool {
	_, ok := realansible.Find(program)
	return ok
}

// Interpreter returns, as a playbook's value, the Python that the user's
// ansible-core runs on, or nil without one.
func (c *Catalog) Interpreter() any {
	path, ok := realansible.Find(program)
	if !ok {
		return nil
	}
	if core := coreBeside(path); core != nil {
		return core.python
	}
	return lang.Deferred(func() (any, error) {
		core, err := c.core()
		if err != nil {
			return nil, err
		}
		return core.python, nil
	})
}

// capture returns what a pattern's group matches in text, or "".
func capture(pattern, text string) string {
	if match := regexp.MustCompile(pattern).FindStringSubmatch(text); match != nil {
		return strings.TrimSpace(match[1])
	}
	return ""
}
