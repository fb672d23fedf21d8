package store

import (
	"github.com/drover-run/drover/hostfuncs"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/sdk/abi"
)

// Lookup finds a lookup as [Store.Action] does an action.
func (s *Store) Lookup(name string) (*hostfuncs.Lookup, bool) {
	return find[*hostfuncs.Lookup](s, abi.Lookup, name)
}

// Inventory finds an inventory likewise.
func (s *Store) Inventory(name string) (*hostfuncs.Inventory, bool) {
	return find[*hostfuncs.Inventory](s, abi.Inventory, name)
}

// Callback finds a callback likewise.
func (s *Store) Callback(name string) (*hostfuncs.Callback, bool) {
	return find[*hostfuncs.Callback](s, abi.Callback, name)
}

// A Plugin is one of any kind.
type Plugin interface {
	Declaration() *abi.Declaration
	Check(given value.Dict, constant func(any) bool) error
	Ungranted(given value.Dict) error
}

// Plugin finds a plugin of any kind likewise.
func (s *Store) Plugin(kind abi.Kind, name string) (Plugin, bool) { return find[Plugin](s, kind, name) }
