package runtime

import (
	"context"
	"encoding/json"

	"github.com/drover-run/drover/internal/problem"
)

// Options say what [Run] is to run. Only Playbooks is required.
type Options struct {
	Playbooks []string // TOML or YAML files, run in order
	Inventory []string // as -i takes them
	Check     bool     // change nothing, and report what would change

	// ExtraVars are as -e takes them, so they may name files and hold templates.
	ExtraVars []string
	// Vars beat ExtraVars, and are only data: no text in them is ever evaluated.
	// Each value is taken as [json.Marshal] writes it.
	Vars map[string]any
	// Secrets beat Vars, and are masked in events and errors, as vault values are.
	Secrets map[string]string

	Limit       string // as --limit, so @FILE reads a file
	Slice       string // as --slice, such as "2/3"
	SliceAnyway bool   // as --slice-anyway

	Hosts     []string // as in a [Request]
	Transient bool     // as in a [Request]
	MaxForks  int      // as in a [Request]

	// Settings beat the environment and the files, as flags do. Each goes by its
	// name in drover.toml, such as "forks", "diff" or "tags".
	Settings map[string]string

	// Events is called with one event at a time, in order. The run waits for it.
	Events func(Event)
	// Closing Stop lets running tasks finish and starts no other. To kill them too,
	// cancel Run's context.
	Stop <-chan struct{}
}

// Run runs playbooks to their end, with no journal and nobody to ask. It returns as
// [Project.Run] does: 0, 2 if a host failed, or 4 if one was unreachable.
func Run(ctx context.Context, o Options) (exitCode int, err error) {
	p, err := o.open()
	if err != nil {
		return ExitCode(err), err
	}
	return p.Run(ctx)
}

// Hosts is [Project.Hosts] for the same Options.
func Hosts(ctx context.Context, o Options) ([]string, error) {
	p, err := o.open()
	if err != nil {
		return nil, err
	}
	return p.Hosts(ctx)
}

func (o Options) open() (_ *Project, err error) {
	r := Request{
		Playbooks: o.Playbooks, Check: o.Check, ExtraVars: o.ExtraVars, Limit: o.Limit, Slice: o.Slice, SliceAnyway: o.SliceAnyway,
		Hosts: o.Hosts, Transient: o.Transient, MaxForks: o.MaxForks, NoJournal: true,
		Settings: map[string][]string{}, Vars: map[string]json.RawMessage{},
	}
	for name, v := range o.Settings {
		r.Settings[name] = []string{v}
	}
	if len(o.Inventory) > 0 {
		r.Settings["inventory"] = o.Inventory
	}
	for name, v := range o.Vars {
		if r.Vars[name], err = json.Marshal(v); err != nil {
			return nil, problem.New("Options.Vars: %w", err).Fix("give values that JSON can hold")
		}
	}
	return Open(r, Caller{Secrets: o.Secrets, Events: o.Events, Stop: o.Stop})
}
