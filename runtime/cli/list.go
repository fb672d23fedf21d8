package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/inventory"
	"github.com/drover-run/drover/runtime/internal/playbook"
	"github.com/drover-run/drover/runtime/internal/project"
	"github.com/drover-run/drover/runtime/internal/slice"
)

// A listing is what to show in place of a run.
type listing struct{ hosts, tasks, tags, syntax bool }

func (a *app) openForList(ctx context.Context) (*project.Project, error) {
	if err := a.refuseForList(); err != nil {
		return nil, err
	}
	return a.open(ctx)
}

func (a *app) listAdHoc(ctx context.Context, pattern string) error {
	p, err := a.openForList(ctx)
	if err != nil {
		return err
	}
	hosts, err := p.AdHocHosts(pattern, a.request.Limit)
	if err == nil {
		a.listHosts("  ", hosts)
	}
	return err
}

func (a *app) list(ctx context.Context, what listing) error {
	p, err := a.openForList(ctx)
	if err != nil {
		return err
	}
	r := &a.request
	books, err := p.Load(ctx, r.Playbooks, r.Limit, r.StartAtTask != "" || r.Step)
	if err != nil {
		return err
	}
	var part slice.Slice
	_ = part.Set(r.Slice) // the flag has checked it, and none leaves the whole
	share, err := part.Cut(p.Inventory)
	if err != nil {
		return err
	}
	for _, book := range books {
		a.screen.Println("\nplaybook: " + book.Path)
		if what == (listing{syntax: true}) {
			continue
		}
		for i, play := range book.Plays {
			if err := a.listPlay(ctx, p, i+1, play, what, share); err != nil {
				return err
			}
		}
	}
	return nil
}

func (a *app) listPlay(ctx context.Context, p *project.Project, number int, play *playbook.Play, what listing, share *slice.Share) error {
	outline, err := p.Loader.Outline(ctx, play)
	if err != nil {
		return err
	}
	pattern := strings.Join(outline.Hosts, ",")
	a.screen.Println(fmt.Sprintf("\n  play #%d (%s): %s\tTAGS: %s", number, pattern, p.Mask().Text(cmp.Or(outline.Name, pattern)), tagList(outline.Tags)))
	if what.hosts {
		hosts, err := p.Inventory.Match(pattern)
		if err != nil {
			return problem.Locate(play.Pos, err)
		}
		a.screen.Println("    pattern: " + value.Repr(value.Strings(outline.Hosts)))
		a.listHosts("    ", slices.DeleteFunc(hosts, func(h *inventory.Host) bool { return !share.Has(h.Name) }))
	}
	if what.tasks {
		a.screen.Println("    tasks:")
	}
	var tags []string
	wanted := p.Settings.Tags
	if what.tags && len(wanted)+len(p.Settings.SkipTags) == 0 {
		wanted = []string{"all", "never"} // the tags to ask for include those of tasks that wait to be asked
	}
	for _, t := range outline.Tasks {
		if !playbook.Selected(t.Tags, wanted, p.Settings.SkipTags) {
			continue
		}
		tags = append(tags, t.Tags...)
		if what.tasks {
			a.screen.Println("      " + p.Mask().Text(t.Name) + "\tTAGS: " + tagList(t.Tags))
		}
	}
	if what.tags {
		a.screen.Println("      TASK TAGS: " + tagList(tags))
	}
	return nil
}

func (a *app) listHosts(indent string, hosts []*inventory.Host) {
	a.screen.Println(fmt.Sprintf("%shosts (%d):", indent, len(hosts)))
	for _, h := range hosts {
		a.screen.Println(indent + "  " + h.Name)
	}
}

func tagList(tags []string) string {
	return "[" + strings.Join(slices.Compact(slices.Sorted(slices.Values(tags))), ", ") + "]"
}
