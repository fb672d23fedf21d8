package project

import (
	"errors"
	"strings"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/lang"
	"github.com/drover-run/drover/runtime/internal/load/playbook"
	"github.com/drover-run/drover/runtime/internal/load/vars"
	"github.com/drover-run/drover/sdk/abi"
)

// This file finds the plugins that a playbook names and that lack a grant, for a run
// and a check alike. One that only a template names is refused when it is to start.

// UngrantedPlay looks at a play's strategy and its hosts' connections, but not at its tasks.
func (p *Project) UngrantedPlay(play *playbook.Play) error {
	errs := []error{p.ungrantedConnection(play.Pos, play.Connection, play.Vars), p.ungrantedConnection(play.Pos, p.Settings.Connection, p.ExtraVars...)}
	name, _ := play.Strategy.(string)
	if play.Strategy == nil {
		name = p.Settings.Strategy
	}
	if strategy, ok := p.Plugins.Strategy(name); ok {
		options, _ := lang.Parts(play.StrategyOptions).(value.Dict)
		errs = append(errs, problem.Locate(play.Pos, strategy.Ungranted(options)))
	}
	return errors.Join(append(errs, p.ungrantedHosts(play))...)
}

// ungrantedHosts leaves a fault in the pattern or in the hosts' variables to the play.
func (p *Project) ungrantedHosts(play *playbook.Play) error {
	if !p.Plugins.HasForeign(abi.Connection) {
		return nil
	}
	patterns, isList := value.List(lang.Parts(play.Hosts))
	if !isList {
		patterns = []any{play.Hosts}
	}
	var terms []string
	for _, pattern := range patterns {
		term, known := pattern.(string)
		if !known {
			return nil
		}
		terms = append(terms, term)
	}
	pattern := strings.Join(terms, ",")
	if !p.Inventory.Matches(pattern) {
		return nil
	}
	hosts, _ := p.Inventory.Match(pattern)
	for _, host := range hosts {
		stack, _ := p.Inventory.Vars(host, play.Dir)
		if err := p.ungrantedConnection(play.Pos, nil, stack...); err != nil {
			return err
		}
	}
	return nil
}

// UngrantedTask looks at one task or block, and not into it.
func (p *Project) UngrantedTask(t *playbook.Task) error {
	err := p.ungrantedConnection(t.Pos, t.Connection, t.Vars)
	if t.Action == nil || t.Action.Module != nil {
		return err
	}
	action, ok := p.Plugins.Action(t.Action.Name)
	if !ok {
		return err
	}
	var args value.Dict
	for _, part := range t.Action.Args {
		written, _ := lang.Parts(part).(value.Dict)
		args = args.Merge(written)
	}
	return errors.Join(err, problem.Locate(t.Pos, action.Ungranted(args)))
}

// UngrantedTasks looks at tasks and all that is in them.
func (p *Project) UngrantedTasks(tasks []*playbook.Task) error {
	if !p.Plugins.HasForeign(abi.Action) && !p.Plugins.HasForeign(abi.Connection) {
		return nil
	}
	var errs []error
	for t := range playbook.Walk(tasks) {
		errs = append(errs, p.UngrantedTask(t))
	}
	return errors.Join(errs...)
}

// ungrantedConnection looks at the connection that variables name, or else a keyword.
func (p *Project) ungrantedConnection(pos problem.Pos, keyword any, layers ...vars.Layer) error {
	if set, ok := vars.Stack(layers).Find("ansible_connection"); ok {
		keyword = lang.Plain(set.Value)
	}
	name, _ := keyword.(string)
	if connection, ok := p.Plugins.Connection(name); ok {
		return problem.Locate(pos, connection.Ungranted(value.Dict{}))
	}
	return nil
}
