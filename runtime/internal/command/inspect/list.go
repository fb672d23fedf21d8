package inspect

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/load/inventory"
	"github.com/drover-run/drover/runtime/internal/load/playbook"
	"github.com/drover-run/drover/runtime/internal/project"
	"github.com/drover-run/drover/runtime/internal/run/slice"
	"github.com/drover-run/drover/runtime/internal/show/output"
)

// A Listing is what to show of playbooks in place of a run. With only Syntax, it is their names.
type Listing struct{ Hosts, Tasks, Tags, Syntax bool }

// Print lists playbooks. Part is a slice of the hosts, such as "2/3", or "" for all.
func (l Listing) Print(ctx context.Context, screen *output.Screen, p *project.Project, books []*playbook.Playbook, part string) error {
	var cut slice.Slice
	if part != "" {
		if err := cut.Set(part); err != nil {
			return err
		}
	}
	share, err := cut.Cut(p.Inventory)
	if err != nil {
		return err
	}
	for _, book := range books {
		screen.Println("\nplaybook: " + book.Path)
		if l == (Listing{Syntax: true}) {
			continue
		}
		for i, play := range book.Plays {
			if err := l.printPlay(ctx, screen, p, i+1, play, share); err != nil {
				return err
			}
		}
	}
	return nil
}

func (l Listing) printPlay(ctx context.Context, screen *output.Screen, p *project.Project, number int, play *playbook.Play, share *slice.Share) error {
	outline, err := p.Loader.Outline(ctx, play)
	if err != nil {
		return err
	}
	pattern := strings.Join(outline.Hosts, ",")
	screen.Println(fmt.Sprintf("\n  play #%d (%s): %s\tTAGS: %s", number, pattern, p.Mask().Text(cmp.Or(outline.Name, pattern)), tagList(outline.Tags)))
	if l.Hosts {
		hosts, err := p.Inventory.Match(pattern)
		if err != nil {
			return problem.Locate(play.Pos, err)
		}
		screen.Println("    pattern: " + value.Repr(value.Strings(outline.Hosts)))
		PrintHosts(screen, "    ", slices.DeleteFunc(hosts, func(h *inventory.Host) bool { return !share.Has(h.Name) }))
	}
	if l.Tasks {
		screen.Println("    tasks:")
	}
	var tags []string
	wanted := p.Settings.Tags
	if l.Tags && len(wanted)+len(p.Settings.SkipTags) == 0 {
		wanted = []string{"all", "never"} // the tags to ask for include those of tasks that wait to be asked
	}
	filter := playbook.NewTagFilter(wanted, p.Settings.SkipTags)
	for _, t := range outline.Tasks {
		if !filter.Selects(filter.Marks(t.Tags)) {
			continue
		}
		tags = append(tags, t.Tags...)
		if l.Tasks {
			screen.Println("      " + p.Mask().Text(t.Name) + "\tTAGS: " + tagList(t.Tags))
		}
	}
	if l.Tags {
		screen.Println("      TASK TAGS: " + tagList(tags))
	}
	return nil
}

// PrintHosts lists hosts under their count.
func PrintHosts(screen *output.Screen, indent string, hosts []*inventory.Host) {
	screen.Println(fmt.Sprintf("%shosts (%d):", indent, len(hosts)))
	for _, h := range hosts {
		screen.Println(indent + "  " + h.Name)
	}
}

func tagList(tags []string) string {
	return "[" + strings.Join(slices.Compact(slices.Sorted(slices.Values(tags))), ", ") + "]"
}
