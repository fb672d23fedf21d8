// Core is the module that every run loads: the strategies, the connections, and
// the actions on files and commands. Its size is start-up time, so nothing in it
// may link fmt, reflect, regexp or encoding/json.
//
// Each of the other files here registers one package's plugins.
package main

import (
	"github.com/drover-run/drover/plugins/internal/action/ping"
	"github.com/drover-run/drover/plugins/internal/strategy"
	"github.com/drover-run/drover/sdk"
)

func init() {
	sdk.Register(strategy.Plugins...)
	sdk.Register(ping.Plugins...)
}

func main() {}
