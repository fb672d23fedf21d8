// Package args checks and converts a plugin's arguments by its declaration, as
// Ansible does for a module. Playbooks match on some of the messages, so those
// begin as Ansible's do.
package args

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/drover-run/drover/hostfuncs/internal/wire"
	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/sdk/abi"
)

// freeForm is the key under which a task's free-form text arrives.
const freeForm = "_raw_params"

// A Schema is a declaration, made ready for use.
type Schema struct {
	*abi.Declaration
	index    map[string]int // into Args, by name or alias
	defaults []any
}

// Compile checks a declaration. It comes from a guest, so nothing is assumed.
func Compile(d *abi.Declaration) (*Schema, error) {
	s := &Schema{Declaration: d, index: make(map[string]int, len(d.Args)), defaults: make([]any, len(d.Args))}
	for i := range d.Args {
		if err := s.adopt(i); err != nil {
			return nil, fmt.Errorf("the %s %s declares its argument %q wrongly: %w", d.Kind, d.Name, d.Args[i].Name, err)
		}
	}
	named := []string{d.FreeForm}
	for _, rule := range d.Rules {
		if !slices.Contains([]abi.RuleKind{abi.Exclusive, abi.Together, abi.OneOf, abi.Requires}, rule.Kind) {
			return nil, fmt.Errorf("the %s %s has a rule of the unknown kind %q", d.Kind, d.Name, rule.Kind)
		}
		named = append(append(named, rule.If), rule.Args...)
	}
	for _, name := range named {
		if _, ok := s.index[name]; !ok && name != "" {
			return nil, fmt.Errorf("the %s %s refers to an argument %q that it does not declare", d.Kind, d.Name, name)
		}
	}
	if d.FreeForm != "" {
		s.index[freeForm] = s.index[d.FreeForm]
	}
	return s, nil
}

func (s *Schema) adopt(i int) error {
	arg := &s.Args[i]
	for _, name := range append([]string{arg.Name}, arg.Aliases...) {
		if _, taken := s.index[name]; taken || name == "" {
			return fmt.Errorf("the name %q is empty or taken", name)
		}
		s.index[name] = i
	}
	switch {
	case converter(arg.Type) == nil || converter(arg.Elements) == nil:
		return fmt.Errorf("its type is unknown")
	case IsHandle(arg.Elements):
		return fmt.Errorf("a list cannot hold the type %s", arg.Elements)
	case IsHandle(arg.Type) && arg.Type != abi.TypeSecret && s.Kind != abi.Action:
		return fmt.Errorf("only an action takes the type %s", arg.Type)
	case arg.Default == nil:
		return nil
	case IsHandle(arg.Type): // or a guest could pick any file on the controller
		return fmt.Errorf("the type %s takes no default", arg.Type)
	}
	v, err := wire.FromGuest(clone(arg.Default), wire.NoHandles)
	if err == nil {
		s.defaults[i], err = convert(arg, v)
	}
	return err
}

// clone keeps [wire.FromGuest] from reusing a declaration's lists.
func clone(v any) any {
	switch v := v.(type) {
	case []any:
		list := make([]any, len(v))
		for i := range v {
			list[i] = clone(v[i])
		}
		return list
	case abi.Dict:
		dict := make(abi.Dict, len(v))
		for i, pair := range v {
			dict[i] = abi.Pair{Key: clone(pair.Key), Value: clone(pair.Value)}
		}
		return dict
	}
	return v
}

// IsHandle reports whether arguments of a type reach the guest as handles.
func IsHandle(t abi.Type) bool {
	return t == abi.TypeSecret || t == abi.TypeFile || t == abi.TypeTemplate || t == abi.TypeScript || t == abi.TypeDestination
}

// Check finds the faults that are certain before evaluation: unknown names, and
// bad values among those that are constant.
func (s *Schema) Check(given value.Dict, constant func(any) bool) error {
	for key, v := range given.All() {
		i, err := s.find(key)
		if err == nil && i >= 0 && v != nil && constant(v) {
			_, err = s.accept(i, v)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Bound are a call's arguments, converted.
type Bound struct {
	Values   []any      // one for each declared argument; nil where it is not set
	Others   value.Dict // those that an open declaration lets through
	Warnings []string
}

// Bind converts a call's arguments, and adds the defaults.
func (s *Schema) Bind(given value.Dict) (Bound, error) {
	b := Bound{Values: make([]any, len(s.Args))}
	for key, v := range given.All() {
		i, err := s.find(key)
		switch {
		case err != nil:
			return b, err
		case v == nil:
			continue
		case i < 0:
			b.Others = b.Others.Set(key, v)
			continue
		case b.Values[i] == nil:
		case key == freeForm || given.At(freeForm) != nil && s.Args[i].Name == s.FreeForm:
			return b, problem.New("%s is given twice: by name, and as free-form text", s.FreeForm).Fix("keep one of them")
		default:
			b.Warnings = append(b.Warnings, fmt.Sprintf("Both option %s and an alias of it are set; the alias is used.", s.Args[i].Name))
			if key == s.Args[i].Name {
				continue
			}
		}
		if b.Values[i], err = s.accept(i, v); err != nil {
			return b, err
		}
	}
	return b, s.complete(b.Values)
}

// find returns an argument's index, or -1 for one that is passed on unchecked.
func (s *Schema) find(key any) (int, error) {
	name := value.Str(key)
	switch i, ok := s.index[name]; {
	case ok:
		return i, nil
	case name == freeForm:
		return 0, problem.New("%s takes no free-form text", abi.ShortName(s.Name)).Fix("give its arguments as name=value, or as a table")
	case s.Open:
		return -1, nil
	}
	p := problem.New("the %s %s has no argument %q", s.Kind, abi.ShortName(s.Name), name)
	switch {
	case s.Reconnects: // it outlives whatever runs on the target, so it is no module
		p = problem.New("Invalid options for %s: %s", abi.ShortName(s.Name), name)
	case s.Kind == abi.Action:
		p = problem.New("Unsupported parameters for (%s) module: %s", abi.ShortName(s.Name), name)
	}
	var known []string
	for _, arg := range s.Args {
		if arg.Refused == "" {
			known = append(known, arg.Name)
		}
	}
	if slices.Sort(known); len(known) == 0 {
		return 0, p.Fix("it takes none")
	}
	return 0, p.Fix("it takes %s", strings.Join(known, ", ")).Suggest(name, maps.Keys(s.index))
}

// An unsupported is [errors.ErrUnsupported]: the argument is right, and the plugin falls short.
type unsupported struct{ error }

func (unsupported) Is(target error) bool { return target == errors.ErrUnsupported }

func (s *Schema) accept(i int, v any) (any, error) {
	arg := &s.Args[i]
	if arg.Refused != "" {
		return nil, &problem.Problem{Cause: unsupported{fmt.Errorf("%s does not support the argument %q: %s", abi.ShortName(s.Name), arg.Name, arg.Refused)}}
	}
	if err := value.Walkable(v); err != nil {
		return nil, fmt.Errorf("the argument %s: %w", arg.Name, err)
	}
	v, err := convert(arg, v)
	if err != nil || len(arg.Choices) == 0 {
		return v, err
	}
	return choose(arg, v)
}
