package store

import (
	"github.com/drover-run/drover/hostfuncs"
	"github.com/drover-run/drover/plugins"
)

// NewInterpreter returns the built-in interpreter of scripts, with the cache, log and time limit of o.
func NewInterpreter(o hostfuncs.Options) *hostfuncs.Interpreter {
	o.Name, o.Code = string(plugins.Starlark), plugins.Starlark.Code
	o.Hash, _ = plugins.Starlark.Sources() // if it is missing, Code says so to the first script
	return hostfuncs.NewInterpreter(o)
}
