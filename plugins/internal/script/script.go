// Package script makes a plugin module of a Starlark script. docs/scripts.md is its manual.
//
// The host sends each instance its one script in "describe". Running the script's top level
// declares its plugins, each of which is a function. Everything that the top level made is
// then frozen, so no call can leave anything behind for another.
//
// No operation is bound by hand. messages.go lists the ABI's messages, and fields.go
// converts any of them by the fields that it names to [abi.FieldsOf].
package script

import (
	"strings"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

// dialect allows all that Starlark can, since each is something that Python has.
var dialect = syntax.FileOptions{Set: true, While: true, TopLevelControl: true, GlobalReassign: true, Recursion: true}

// A script is the one that this instance runs.
type script struct {
	manifest abi.Manifest
	plugins  []*plugin
	loaded   bool // its top level has ended
}

// Serve has the SDK hand every call to the script.
func Serve() {
	s := new(script)
	sdk.Handle("describe", func(c *sdk.Call, start abi.Envelope, f *abi.Finish) {
		var m abi.Describe
		if f.Err = start.Read(&m); f.Err == nil {
			f.Manifest, f.Err = s.load(c, m.File, m.Script)
		}
	})
	for name := range kinds {
		sdk.Handle(string(name), func(c *sdk.Call, start abi.Envelope, f *abi.Finish) { f.Err = s.serve(c, start, f) })
	}
}

func (s *script) load(c *sdk.Call, file, source string) (*abi.Manifest, error) {
	source = strings.ReplaceAll(strings.TrimPrefix(source, "\ufeff"), "\r\n", "\n")
	names := library()
	s.addDeclarers(names)
	_, err := starlark.ExecFileOptions(&dialect, newThread(c).Thread, file, source, names)
	if err != nil {
		return nil, explain(err, source)
	}
	if len(s.plugins) == 0 {
		return nil, sdk.Errorf("%s declares no plugin", file).Fix("pass a function to one of " + kindNames() + ", as in action(my_function)")
	}
	s.loaded = true
	for _, p := range s.plugins {
		p.function.Freeze() // it need not be a global, which are frozen already
		s.manifest.Plugins = append(s.manifest.Plugins, p.Declaration)
	}
	return &s.manifest, nil
}

// serve runs the function of the plugin that start names.
func (s *script) serve(host *sdk.Call, start abi.Envelope, f *abi.Finish) error {
	kind := abi.Kind(start.Name)
	c := &call{opaque: opaque(kinds[kind].leading[0]), Call: host, thread: newThread(host), start: fromHost[start.Name]()}
	if err := start.Read(c.start); err != nil {
		return err
	}
	c.given = newRecord(c.start, false)
	name, args := *place[string](c.start, "plugin"), *place[abi.Dict](c.start, "args")
	for _, p := range s.plugins {
		if p.Kind == kind && p.Name == name {
			c.plugin, c.args = p, args
			return kinds[kind].run(c, f)
		}
	}
	return sdk.Errorf("the script has no %s %s", kind, name)
}
