package runtime

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"os"

	"github.com/drover-run/drover/internal/localpath"
	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/pyjson"
	"github.com/drover-run/drover/runtime/internal/config"
	"github.com/drover-run/drover/runtime/internal/connect"
	"github.com/drover-run/drover/runtime/internal/project"
)

// Options say what to run. Only Playbooks is required.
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
	// Hosts, if not nil, are the only ones of the inventory to run on, such as
	// some that [Hosts] gave earlier. With Slice, they are that slice. It is an
	// error if one is not in the inventory, within Limit.
	Hosts []string

	// Transient says that later runs will not see the files that this one writes, as in
	// a copy of the project. The password lookup then makes no new password, except in
	// a folder of the setting shared_dirs that is outside the current folder.
	Transient bool

	// MaxForks, if not 0, lowers the forks of a run that would have more.
	MaxForks int
	// Settings beat the environment and the files, as flags do. Each goes by its
	// name in drover.toml, such as "forks", "diff" or "tags".
	Settings map[string]string

	// Events is called with one event at a time, in order. The run waits for it.
	Events func(Event)
	// Closing Stop lets running tasks finish and starts no other. To kill them too,
	// cancel Run's context.
	Stop <-chan struct{}
}

// open opens the project. Preload says that tasks are going to run.
func (o Options) open(ctx context.Context, emit func(Event), preload bool) (*project.Project, error) {
	settings, err := o.settings()
	if err != nil {
		return nil, err
	}
	for _, text := range settings.Warnings {
		emit(Message{Level: Warning, Text: text})
	}
	data, err := o.data()
	if err != nil {
		return nil, problem.New("Options.Vars: %w", err).Fix("give values that JSON can hold")
	}
	return project.Open(ctx, settings, project.Options{
		ExtraVars: o.ExtraVars, Data: data, Secrets: o.Secrets, Preload: preload, Transient: o.Transient, Log: func(m Message) { emit(m) },
	})
}

func (o Options) data() (Dict, error) {
	text, err := json.Marshal(o.Vars)
	if err != nil {
		return Dict{}, err
	}
	v, err := pyjson.Decode(text)
	data, _ := v.(Dict) // or nil, without Vars
	return data, err
}

func (o Options) settings() (*config.Settings, error) {
	dir, err := localpath.Current()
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

// passwords reads the login and become passwords from where the settings say.
func passwords(ctx context.Context, s *config.Settings) (p connect.Passwords, err error) {
	read := func(file string, ask bool, askSetting string) (string, error) {
		switch {
		case file != "":
			return project.ReadPassword(ctx, file, io.Discard)
		case ask:
			return "", problem.At(problem.Pos{File: s.Origin(askSetting)}, "%s is set, and there is nobody to ask", askSetting).Fix("give the password in a file")
		}
		return "", nil
	}
	if p.Connection, err = read(s.ConnectionPasswordFile, s.AskPass, "ask_pass"); err != nil {
		return p, err
	}
	p.Become, err = read(s.BecomePasswordFile, s.BecomeAskPass, "become_ask_pass")
	p.Become = cmp.Or(p.Become, s.BecomePassword)
	return p, err
}
