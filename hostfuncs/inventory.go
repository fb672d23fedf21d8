package hostfuncs

import (
	"context"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/drover-run/drover/hostfuncs/internal/rule"
	"github.com/drover-run/drover/hostfuncs/internal/wire"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/sdk/abi"
)

// An Inventory is a plugin that finds hosts and their groups.
type Inventory struct{ *plugin }

// Inventory returns the inventory that the module declares under name.
func (m *Module) Inventory(name string) *Inventory { return &Inventory{m.plugin(abi.Inventory, name)} }

// An Entry is a host or a group that an [Inventory] found.
type Entry struct {
	Name   string
	Groups []string // those that a host is in, or a group's children
	Vars   value.Dict
}

// List returns what the guest finds.
func (p *Inventory) List(ctx context.Context, u Use) (hosts, groups []Entry, err error) {
	c, exported, err := p.open(u)
	if err != nil {
		return nil, nil, err
	}
	finish, err := c.complete(ctx, &abi.RunInventory{Plugin: p.name, Args: exported})
	if err != nil {
		return nil, nil, err
	}
	hosts, groups = make([]Entry, len(finish.Hosts)), make([]Entry, len(finish.Groups))
	for i, h := range finish.Hosts {
		if hosts[i], err = c.entry(h.Name, h.Groups, h.Vars); err != nil {
			return nil, nil, err
		}
	}
	for i, g := range finish.Groups {
		if groups[i], err = c.entry(g.Name, g.Children, g.Vars); err != nil {
			return nil, nil, err
		}
	}
	return hosts, groups, nil
}

// toSet is the grant "variables", as an inventory uses it.
var toSet = capability{onVariables.key, "set the variable", onVariables.list, onVariables.covers}

// ownVariables are Ansible's that say only where a host is. Others can have the controller
// run a program, as ansible_connection and ansible_ssh_common_args do, or act as another user.
var ownVariables = []string{"ansible_host", "ansible_port", "ansible_user", "ansible_group_priority"}

func (c *call) entry(name string, groups []string, vars abi.Dict) (e Entry, err error) {
	names := append([]string{name}, groups...)
	for i, name := range names {
		if !plainName(name) {
			return e, c.failed(rule.Results.Errorf("it gave a host or a group the name %.100q, which is empty, or has a slash or a control character", name))
		}
		names[i] = strings.Clone(name) // or it would keep its whole message alive
	}
	for _, pair := range vars {
		switch key, isText := pair.Key.(string); {
		case !isText:
			return e, c.failed(rule.Results.Errorf("it gave %s a variable whose name is not text", name))
		case strings.HasPrefix(key, "ansible_") && !slices.Contains(ownVariables, key):
			if err := c.need(toSet, key); err != nil {
				return e, err
			}
		}
	}
	e.Name, e.Groups = names[0], names[1:]
	if e.Vars, err = wire.DictFromGuest(vars, wire.NoHandles); err != nil {
		return e, c.failed(rule.Results.Mark(err))
	}
	return e, nil
}

// plainName reports whether a name is fit for a terminal, and for a file of the
// controller's, such as a host's in the fact cache or under fetch's dest.
func plainName(name string) bool {
	return name != "" && name != "." && name != ".." && utf8.ValidString(name) &&
		!strings.ContainsFunc(name, func(r rune) bool { return r == '/' || unicode.IsControl(r) })
}
