package bridge

import (
	"bytes"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/runtime/internal/base/fqcn"
)

// A Module is one of Ansible's modules: most are Python, but any program can be one.
type Module struct {
	Name   string // in full, after redirects
	Path   string
	Plugin string // the file of the action plugin that runs in its place, if any

	catalog *Catalog
	code    func() (*code, error)
	payload func() ([]*source, error)
	once    func() (bool, error)
	options func() map[string][]string
}

func newModule(c *Catalog, name, path, plugin string) *Module {
	m := &Module{Name: name, Path: path, catalog: c, Plugin: plugin}
	m.code, m.payload, m.options = sync.OnceValues(m.read), sync.OnceValues(m.gather), sync.OnceValue(m.documented)
	m.once = sync.OnceValues(m.inspect)
	return m
}

// RunsOnce reports whether the module's action plugin runs on one host for its whole batch.
func (m *Module) RunsOnce() bool {
	if m.Plugin == "" || m.isPowerShell() {
		return false
	}
	once, _ := m.once() // Check gives the error
	return once
}

func (m *Module) isPowerShell() bool {
	return m.Path != "" && (isFile(strings.TrimSuffix(m.Path, ".py")+".ps1") || strings.HasSuffix(m.Path, ".ps1"))
}

// Check says why the module cannot run, as far as is known without a target.
func (m *Module) Check() error {
	name := fqcn.Bare(m.Name)
	switch {
	case m.Plugin != "" && !m.isPowerShell():
		_, err := m.once()
		return err
	case !m.catalog.settings.PythonModules:
		return problem.New("%s is the Python module %s, and python_modules is false", name, m.Path).
			Fix("do the task with built-in or Wasm actions, or set python_modules = true")
	}
	_, err := m.code()
	return err
}

// A style is how a module takes its arguments.
type style uint8

const (
	pythonStyle   style = iota // through ansible-core's module_utils
	embeddedStyle              // as JSON put into its own text
	jsonStyle                  // as JSON in a file
	pairStyle                  // as name=value in a file
)

// The marks that Ansible's guide for developers gives the styles.
const (
	commonMark = "#<<INCLUDE_ANSIBLE_MODULE_COMMON>>"
	argsMark   = "<<INCLUDE_ANSIBLE_MODULE_JSON_ARGS>>"
	jsonMark   = "WANT_JSON"
)

// code is a module's file, and what that tells.
type code struct {
	text        []byte
	style       style
	interpreter []string // its #! line; none for a binary
}

func (m *Module) read() (*code, error) {
	text, err := os.ReadFile(m.Path)
	if err != nil {
		return nil, err
	}
	if bytes.IndexByte(text[:min(len(text), 1024)], 0) >= 0 {
		return &code{text: text, style: jsonStyle}, nil
	}
	c := &code{text: bytes.ReplaceAll(text, []byte(commonMark), []byte("from ansible.module_utils.basic import *"))}
	if line, _, _ := bytes.Cut(text, []byte("\n")); bytes.HasPrefix(line, []byte("#!")) {
		c.interpreter = strings.Fields(string(line[2:]))
	}
	switch {
	case slices.ContainsFunc(imports(c.text, m.importName()), needsCore):
		if len(c.interpreter) == 0 {
			c.interpreter = []string{"/usr/bin/python"}
		}
		if _, err := m.catalog.core(); err != nil {
			return nil, problem.New("%s is a Python module, and %w", fqcn.Bare(m.Name), err).Fix(installCore)
		}
	case m.isPowerShell():
		return nil, problem.New("%s is a PowerShell module, which drover cannot run", fqcn.Bare(m.Name)).
			Fix("use win_powershell, or run this play with ansible-playbook")
	case len(c.interpreter) == 0:
		return nil, problem.New("the module %s does not name its interpreter", m.Path).Fix("begin it with a line such as #!/bin/sh")
	case bytes.Contains(text, []byte(argsMark)):
		c.style = embeddedStyle
	case bytes.Contains(text, []byte(jsonMark)):
		c.style = jsonStyle
	default:
		c.style = pairStyle
	}
	return c, nil
}

func needsCore(imported string) bool {
	_, _, ok := utility(imported)
	return ok
}

var notWord = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[^\w.]`) })

// importName returns the name by which Python knows the module on a target.
func (m *Module) importName() string {
	switch collection, rest := split(notWord().ReplaceAllString(m.Name, "_")); collection {
	case legacy:
		return fqcn.InLegacy(strings.ReplaceAll(rest, ".", "_"))
	case builtin:
		return "ansible.modules." + rest
	default:
		return "ansible_collections." + collection + ".plugins.modules." + rest
	}
}
