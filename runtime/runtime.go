// Package runtime runs playbooks from a Go program, as the drover command does.
// Call [Run], and read what happens from its events.
//
// A run reads drover.toml, ansible.cfg and the environment like the command, but
// prints nothing and keeps no journal. Later releases may add options, events and fields.
package runtime

import (
	"context"
	"os"
	"sync"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/runtime/internal/config"
	"github.com/drover-run/drover/runtime/internal/engine"
	"github.com/drover-run/drover/runtime/internal/project"
)

// Options say what to run. Only Playbooks is required.
type Options struct {
	Playbooks []string // TOML or YAML files, run in order
	Inventory []string // as -i takes them
	ExtraVars []string // as -e takes them
	Limit     string   // as --limit
	Slice     string   // as --slice, such as "2/3"
	Check     bool     // change nothing, and report what would change

	// Settings beat the environment and the files, as flags do. Each goes by its
	// name in drover.toml, such as "forks", "diff" or "tags".
	Settings map[string]string

	// Events is called with one event at a time, in order. The run waits for it.
	Events func(Event)
	// Closing Stop lets running tasks finish and starts no other. To kill them too,
	// cancel Run's context.
	Stop <-chan struct{}
}

// Run runs playbooks to their end, and returns the exit code of "drover run": 0,
// 2 if a host failed, or 4 if one was unreachable. An error is what kept the run
// from starting or from going on; a host's failure is an event, and no error.
func Run(ctx context.Context, o Options) (exitCode int, err error) {
	var one sync.Mutex
	emit := func(e Event) {
		if o.Events != nil {
			one.Lock()
			defer one.Unlock()
			o.Events(e)
		}
	}
	settings, err := o.settings()
	if err != nil {
		return engine.ExitError, err
	}
	for _, text := range settings.Warnings {
		emit(Message{Level: Warning, Text: text})
	}
	p, err := project.Open(ctx, settings, project.Options{ExtraVars: o.ExtraVars, Preload: true, Log: func(m Message) { emit(m) }})
	if err != nil {
		return engine.ExitError, err
	}
	defer p.Close()
	books, err := p.Playbooks(ctx, o.Playbooks)
	if err != nil {
		return engine.ExitUnparsable, err
	}
	options := engine.Options{Events: emit, Stop: o.Stop, Limit: o.Limit, Check: o.Check, Diff: settings.Diff}
	if o.Slice != "" {
		if err := options.Slice.Set(o.Slice); err != nil {
			return engine.ExitError, err
		}
	}
	return engine.Run(ctx, p, books, options)
}

func (o Options) settings() (*config.Settings, error) {
	dir, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	flags := map[string]config.Flag{}
	for name, v := range o.Settings {
		flags[name] = config.Flag{Name: "Options.Settings[" + name + "]", Values: []string{v}}
	}
	if len(o.Inventory) > 0 {
		flags["inventory"] = config.Flag{Name: "Options.Inventory", Values: o.Inventory}
	}
	s, err := config.Load(config.Sources{Dir: dir, Getenv: os.Getenv, Flags: flags})
	if err != nil {
		return nil, err
	}
	for name := range o.Settings {
		if name == "journal_dir" || name == "journal" && s.Journal {
			return nil, problem.New("the setting %q is not supported here, since only the drover command keeps a journal", name).Fix("record the events instead")
		}
		if s.Origin(name) == "" {
			return nil, problem.New("there is no setting %q", name).Fix("drover config lists them")
		}
	}
	return s, nil
}
