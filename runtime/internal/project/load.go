package project

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/runtime/internal/action/registry"
	"github.com/drover-run/drover/runtime/internal/base/config"
	"github.com/drover-run/drover/runtime/internal/base/trait"
	"github.com/drover-run/drover/runtime/internal/load/inventory"
	"github.com/drover-run/drover/runtime/internal/load/playbook"
)

const noHosts = `the inventory has no hosts, so there is only localhost, which "all" does not match`

// Load limits the inventory, and loads the playbooks of a run. Picked says that the
// operator picks its tasks. It warns of an empty inventory, unless every play is for localhost.
func (p *Project) Load(ctx context.Context, paths []string, limit string, picked bool) ([]*playbook.Playbook, error) {
	p.Loader.Partial = picked
	if err := p.Inventory.Limit(limit); err != nil {
		return nil, err
	}
	books, err := p.Playbooks(ctx, paths)
	if len(p.Inventory.Hosts()) == 0 && slices.ContainsFunc(books, p.lacksHosts) {
		p.options.warn(noHosts)
	}
	return books, err
}

func (p *Project) lacksHosts(book *playbook.Playbook) bool {
	return slices.ContainsFunc(book.Plays, func(play *playbook.Play) bool { return !p.Loader.HasHosts(play) })
}

// Playbooks loads every playbook before any runs. The error holds the faults of all.
func (p *Project) Playbooks(ctx context.Context, paths []string) ([]*playbook.Playbook, error) {
	p.warnOfOtherLocks(paths)
	var books []*playbook.Playbook
	var all playbook.Problems
	for _, path := range paths {
		book, err := p.Loader.Playbook(ctx, path)
		if problems, ok := errors.AsType[playbook.Problems](err); ok {
			all = append(all, problems...)
		} else if err != nil {
			return nil, err
		}
		books = append(books, book)
	}
	if len(all) > 0 {
		p.NoteUnpinned(paths)
		return nil, all
	}
	return books, nil
}

// AdHocHosts limits the inventory, and returns the hosts of an ad hoc action.
func (p *Project) AdHocHosts(pattern, limit string) ([]*inventory.Host, error) {
	if len(p.Inventory.Hosts()) == 0 && !p.Inventory.Matches(pattern) {
		p.options.warn(noHosts)
	}
	if err := p.Inventory.Limit(limit); err != nil {
		return nil, err
	}
	hosts, err := p.Inventory.Match(pattern)
	if err == nil && len(hosts) == 0 {
		p.options.warn("No hosts matched, nothing to do")
	}
	return hosts, err
}

// LoadAdHoc is Load for the action that the settings name. It returns no playbook if no
// host matches. Background is the seconds that the action may take as an async job, or 0.
func (p *Project) LoadAdHoc(ctx context.Context, pattern, limit string, background int) ([]*playbook.Playbook, error) {
	hosts, err := p.AdHocHosts(pattern, limit)
	if err != nil {
		return nil, err
	}
	s := p.Settings
	if s.ModuleArgs == "" && registry.TraitsOf(config.ShortName(s.ModuleName)).Has(trait.TakesCommand) {
		fault := problem.New("%s has no command to run", s.ModuleName).Fix("give it with -a, or name another action with -m")
		if strings.HasSuffix(pattern, ".yml") || strings.HasSuffix(pattern, ".toml") {
			fault.Fix("run a playbook with: drover run %s", pattern)
		}
		return nil, problem.Exit(problem.ExitSettings, fault)
	}
	book, err := p.Loader.AdHoc(ctx, playbook.AdHoc{
		Pattern: pattern, Action: s.ModuleName, Args: s.ModuleArgs,
		Async: background, Poll: s.PollInterval, Dir: cmp.Or(s.PlaybookDir, "."),
	})
	if err != nil || len(hosts) == 0 {
		return nil, err
	}
	return []*playbook.Playbook{book}, nil
}
