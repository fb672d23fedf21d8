package inspect

import (
	"cmp"
	"context"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/runtime/internal/base/config"
	"github.com/drover-run/drover/runtime/internal/base/event"
	"github.com/drover-run/drover/runtime/internal/load/inventory/show"
	"github.com/drover-run/drover/runtime/internal/project"
)

// An Inventory is a question about one, as the flags of "drover inventory" put it.
type Inventory struct {
	List, Graph, YAML, Vars bool
	Host, Limit, Group      string
}

// Answer reads the inventory with its values as they are written.
func (q Inventory) Answer(ctx context.Context, s *config.Settings, o project.Options) (string, error) {
	if q.Group != "" && !q.Graph {
		return "", problem.New("only --graph takes a group's name").Fix("narrow --list with --limit %s", q.Group)
	}
	p, err := project.OpenVerbatim(ctx, s, o)
	if err != nil {
		return "", err
	}
	defer p.Close()
	if len(p.Inventory.Hosts()) == 0 {
		o.Log(event.Message{Level: event.Warning, Text: "the inventory has no hosts; name one with -i"})
	}
	l := show.Listing{Inventory: p.Inventory, Reader: p.Reader, ExtraVars: p.ExtraVars, PlaybookDir: cmp.Or(s.PlaybookDir, "."), Export: s.InventoryExport, MergeDicts: s.MergesDicts()}
	if q.YAML {
		l.Format = show.YAML
	}
	switch {
	case q.Graph:
		return l.Graph(cmp.Or(q.Group, "all"), q.Vars)
	case !q.List:
		return l.Host(q.Host)
	}
	if err := p.Inventory.Limit(q.Limit); err != nil {
		return "", err
	}
	return l.List()
}
