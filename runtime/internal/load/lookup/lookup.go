// Package lookup implements ansible.builtin's lookups, which serve lookup(),
// query() and every with_* loop. [New] returns them all. What they read is plain
// text, and is never evaluated.
package lookup

import (
	"crypto/rand"
	"errors"
	"io"
	"os"
	"strings"
	"sync"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/runtime/internal/base/config"
	"github.com/drover-run/drover/runtime/internal/base/fqcn"
	"github.com/drover-run/drover/runtime/internal/lang"
	"github.com/drover-run/drover/runtime/internal/load/inventory"
	"github.com/drover-run/drover/runtime/internal/load/source"
)

// Options are everything that lookups know of the run. Only Reader is needed.
type Options struct {
	Reader    *source.Reader
	Inventory func() *inventory.Inventory
	Settings  *config.Settings
	Rand      io.Reader       // by default the system's secure source
	Environ   func() []string // for env, url and commands; by default the process's
	Stderr    io.Writer       // of commands; by default dropped
	// Inert refuses the lookups that run commands or use the network, and keeps no password.
	Inert bool
	// Planning, if set, says whether a plan is being made, for which no password is written.
	Planning func() bool
	// RefusePassword says why no new password may be kept in a file. By default any may.
	RefusePassword func(path string) error
}

// A world is what the lookups of one run share.
type world struct {
	Options
	randomness, passwords sync.Mutex
}

// A definition is one lookup.
type definition struct {
	run     func(c *call) ([]any, error)
	options []lang.Param
	raw     bool // see [lang.Func]
	handsOn bool // see [lang.Func]
	outside bool // see [lang.Outside]; a resumed run reads the others again, and so sees what has changed
	effects bool // it may change something
	writes  bool // it may make a file, which a simulation prevents in another way
}

// New returns the lookups by their short and their full names.
func New(o Options) map[string]*lang.Func {
	if o.Rand == nil {
		o.Rand = rand.Reader
	}
	if o.Environ == nil {
		o.Environ = os.Environ
	}
	if o.RefusePassword == nil {
		o.RefusePassword = func(string) error { return nil }
	}
	if o.Settings == nil {
		o.Settings = config.Default()
	}
	w := &world{Options: o}
	funcs := map[string]*lang.Func{}
	for name, d := range definitions() {
		if o.Inert && d.effects {
			d.run = func(*call) ([]any, error) { return nil, errors.New("a simulation does not run it") }
		}
		f := &lang.Func{Params: d.options, Rest: true, Named: o.Settings.AllowUnknownOptions, Raw: d.raw, HandsOn: d.handsOn, Run: func(c *lang.Call) (any, error) { return w.run(d, c) }}
		if d.outside {
			f.Run = lang.Outside(name, f.Run)
		}
		if d.effects || d.writes {
			f.Run = lang.Disturbing(f.Run)
		}
		if f.Named {
			f.Run = warnOfUnknown(name, f.Run)
		}
		funcs[name], funcs[fqcn.InBuiltin(name)], funcs[fqcn.InLegacy(name)] = f, f, f
	}
	funcs["community.general.flattened"] = funcs["flattened"]
	return funcs
}

// warnOfUnknown names each option that a lookup was given and does not have.
func warnOfUnknown(lookup string, run func(*lang.Call) (any, error)) func(*lang.Call) (any, error) {
	return func(c *lang.Call) (any, error) {
		for option := range c.Named.All() {
			c.Warn(problem.New("the lookup %s has no option named %v, and runs without it", lookup, option).Fix("correct it or remove it").Error())
		}
		return run(c)
	}
}

func definitions() map[string]definition {
	return map[string]definition{
		"config":              {run: setting, options: options("on_missing", "error", "show_origin", false, "plugin_type", nil, "plugin_name", nil)},
		"csvfile":             {run: csvfile, outside: true, options: options("file", "ansible.csv", "delimiter", "TAB", "col", 1, "keycol", 0, "default", nil, "encoding", "utf-8")},
		"dict":                {run: dict, handsOn: true},
		"env":                 {run: env, options: options("default", ""), raw: true},
		"file":                {run: file, outside: true, options: options("lstrip", false, "rstrip", true)},
		"fileglob":            {run: fileglob, outside: true},
		"flattened":           {run: flattenedTerms, handsOn: true},
		"first_found":         {run: firstFound, options: options("files", nil, "paths", nil, "skip", false), raw: true},
		"indexed_items":       {run: indexedItems, handsOn: true},
		"ini":                 {run: ini, outside: true, options: iniOptions()},
		"inventory_hostnames": {run: inventoryHostnames},
		"items":               {run: items, handsOn: true},
		"lines":               {run: lines, outside: true, effects: true},
		"list":                {run: list, handsOn: true},
		"nested":              {run: nested, handsOn: true},
		"password":            {run: password, outside: true, writes: true, options: options("length", 20, "chars", nil, "encrypt", nil, "ident", nil, "seed", nil)},
		"pipe":                {run: pipe, outside: true, effects: true},
		"random_choice":       {run: randomChoice, outside: true},
		"sequence":            {run: sequence, options: options("start", 1, "end", nil, "count", nil, "stride", 1, "format", "%d")},
		"subelements":         {run: subelements, handsOn: true, options: options("skip_missing", false)},
		"template":            {run: template, options: templateOptions()},
		"together":            {run: together, handsOn: true},
		"unvault":             {run: unvault},
		"url":                 {run: fetch, outside: true, options: urlOptions(), effects: true},
		"varnames":            {run: varnames},
		"vars":                {run: variables, options: options("default", nil)},
	}
}

// options returns the Params of alternating names and defaults.
func options(pairs ...any) []lang.Param {
	params := make([]lang.Param, len(pairs)/2)
	for i := range params {
		params[i] = lang.Param{Name: pairs[2*i].(string), Default: pairs[2*i+1]}
	}
	return params
}

func (w *world) run(d definition, from *lang.Call) (any, error) {
	c := &call{Call: from, world: w, params: d.options}
	results, err := d.run(c)
	switch {
	case c.err != nil:
		return nil, c.err
	case err != nil:
		return nil, err
	case results == nil:
		return []any{}, nil
	}
	return lang.List(results), nil
}

func (w *world) getenv(name string) (text string, ok bool) {
	prefix := name + "="
	for _, entry := range w.Environ() {
		if rest, found := strings.CutPrefix(entry, prefix); found {
			text, ok = rest, true
		}
	}
	return text, ok
}
