package sdk

import "github.com/drover-run/drover/sdk/abi"

// A Lister is an inventory: it finds hosts and their groups. Its arguments are
// the keys of the file that names it.
type Lister interface {
	Declarer
	List(c *Call, l *Listing) error
}

// Inventory makes a plugin of the struct T.
func Inventory[T any, P interface {
	*T
	Lister
}](name string, aliases ...string) Plugin {
	return newPlugin[T, P](abi.Inventory, name, aliases)
}

// A Listing is what an inventory found. A name may come twice: then its groups
// add up, and its later variables win.
type Listing struct {
	Hosts  []abi.InventoryHost
	Groups []abi.InventoryGroup
}

// Host adds a host, as a member of groups.
func (l *Listing) Host(name string, vars abi.Dict, groups ...string) {
	l.Hosts = append(l.Hosts, abi.InventoryHost{Name: name, Vars: vars, Groups: groups})
}

// Group gives a group variables and child groups.
func (l *Listing) Group(name string, vars abi.Dict, children ...string) {
	l.Groups = append(l.Groups, abi.InventoryGroup{Name: name, Vars: vars, Children: children})
}

func runInventory(c *Call, start abi.Envelope, f *abi.Finish) {
	var m abi.RunInventory
	must(start.Read(&m))
	var l Listing
	f.Err = bind(abi.Inventory, m.Plugin, m.Args).(Lister).List(c, &l)
	f.Hosts, f.Groups = l.Hosts, l.Groups
}
