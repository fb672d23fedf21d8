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

const noHosts = `the inventory has no hosts, so there is only localhost, which "all" does not match`

// warnOfNoHosts tells of an empty inventory, unless every play is for localhost.
func (a *app) warnOfNoHosts(p *project.Project, books []*playbook.Playbook) {
	if len(p.Inventory.Hosts()) > 0 {
		return
	}
	for _, book := range books {
		if slices.ContainsFunc(book.Plays, func(play *playbook.Play) bool { return !p.Loader.HasHosts(play) }) {
			a.screen.Warn(noHosts)
			return
		}
	}
}

func (a *app) list(ctx context.Context, p *project.Project, books []*playbook.Playbook, what listing, part slice.Slice) error {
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
	a.screen.Println(fmt.Sprintf("\n  play #%d (%s): %s\tTAGS: %s", number, pattern, a.mask.Text(cmp.Or(outline.Name, pattern)), tagList(outline.Tags)))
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
			a.screen.Println("      " + a.mask.Text(t.Name) + "\tTAGS: " + tagList(t.Tags))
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
