package bridge

import (
	"cmp"
	"context"
	_ "embed"
	"io"
	"slices"
	"sync"
	"time"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/load/inventory"
	sourcefile "github.com/drover-run/drover/runtime/internal/load/source"
	"github.com/drover-run/drover/runtime/internal/load/vars"
)

//go:embed varsplugins.py
var varsProgram string

// exitTime is how long vars plugins may take to clean up.
const exitTime = 5 * time.Second

// VarsPlugins are the project's, as an [inventory.VarsPlugins]. Python starts when the
// first is needed. Set the fields before the first use, and Close it.
type VarsPlugins struct {
	Catalog *Catalog
	Context context.Context // ends a plugin that is at work
	Stderr  io.Writer       // for what plugins print

	mu      sync.Mutex
	loaded  bool
	talk    *conversation
	printed *printed
	running []*varsPlugin
}

type varsPlugin struct {
	Plugin
	stages []any
	late   bool // it is enabled after host_group_vars, and so beats the files
	// vaulted reads its variables once it has decrypted a file. Any of them may then come from that.
	vaulted *sourcefile.Reader
}

// Enabled finds the plugins, and runs none. The error names those that cannot run.
func (v *VarsPlugins) Enabled() ([]Plugin, error) {
	before, after, _ := v.Catalog.settings.VarsOrder()
	return v.Catalog.enabled(varsPlugins, "vars_plugins_enabled", slices.Concat(before, after))
}

// Stages implements [inventory.VarsPlugins].
func (v *VarsPlugins) Stages() (stages []inventory.Stage, err error) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if !v.loaded {
		err = v.load()
		v.loaded = err == nil
	}
	for _, p := range v.running {
		for _, stage := range p.stages {
			stages = append(stages, inventory.Stage(value.Str(stage)))
		}
	}
	return stages, err
}

func (v *VarsPlugins) load() error {
	c := v.Catalog
	plugins, err := v.Enabled()
	if !c.ImportsPlugins() && c.Policy.Survey {
		return nil // a check asks Enabled itself
	} else if err != nil || len(plugins) == 0 {
		return err
	}
	v.printed = c.printedTo(v.Stderr)
	if v.talk, err = c.converse(varsPlugins, varsProgram, v.printed, v.printed); err != nil {
		return err
	}
	_, after, _ := c.settings.VarsOrder()
	for _, p := range plugins {
		c.Announce(titles[varsPlugins], p.Name)
		reply, err := v.talk.ask(v.Context, value.DictOf("load", p.Name, "unasked", p.Unasked), nil)
		if err != nil {
			v.stop()
			return p.fault(err)
		}
		stages, _ := value.List(reply.At("stages"))
		v.running = append(v.running, &varsPlugin{Plugin: p, stages: stages, late: slices.Contains(after, p.Name) && reply.At("needs_enabling") == true})
	}
	return nil
}

func (p Plugin) fault(err error) error {
	return problem.At(problem.Pos{File: p.Path}, "the vars plugin %s failed: %w", p.Name, err).Fix("mend it; or %s", toIgnore(p.Name))
}

// Vars implements [inventory.VarsPlugins].
func (v *VarsPlugins) Vars(r *sourcefile.Reader, stage inventory.Stage, dir string, of []inventory.Entity) (under, over vars.Stack, err error) {
	v.mu.Lock()
	defer v.mu.Unlock()
	entities := make([]any, len(of))
	for i, e := range of {
		entities[i] = value.DictOf("name", e.Name, "host", e.IsHost, "groups", value.Strings(e.Groups), "vars", shownVars(e.Vars, r.Secrets()))
	}
	for _, p := range v.running {
		if !slices.Contains(p.stages, any(string(stage))) {
			continue
		}
		reply, err := v.talk.ask(v.Context, value.DictOf("plugin", p.Name, "path", dir, "entities", entities), func(need value.Dict) (any, error) {
			path := value.Str(need.At("path"))
			data, parser, err := r.Source(path)
			if err != nil {
				return nil, err
			}
			p.vaulted = parser
			// Its values become secrets now, before the plugin can print one or put it in an error.
			if layer, err := parseVars(parser, string(data), path); err != nil || len(layer) == 0 {
				r.Secrets().Add(string(data))
			}
			return string(data), nil
		})
		if err != nil {
			return nil, nil, p.fault(err)
		}
		layer, err := parseVars(cmp.Or(p.vaulted, r), reply.At("vars"), p.Path+" (its variables)")
		switch {
		case err != nil:
			return nil, nil, err
		case p.late:
			over = over.With(layer)
		default:
			under = under.With(layer)
		}
	}
	return under, over, nil
}

// Close ends Python. The next use finds the plugins afresh.
func (v *VarsPlugins) Close() {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.stop()
}

func (v *VarsPlugins) stop() {
	if v.talk != nil {
		v.talk.close(v.Context, exitTime)
		v.printed.flush()
	}
	v.loaded, v.talk, v.running = false, nil, nil
}
