// Starlark is the module that runs scripts. It has no plugins of its own, and the
// host trusts it no more than the script in it.
package main

import "github.com/drover-run/drover/plugins/internal/script"

func init() { script.Serve() }

func main() {}
