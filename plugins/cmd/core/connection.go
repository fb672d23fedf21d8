package main

import (
	"github.com/drover-run/drover/plugins/action/reach"
	"github.com/drover-run/drover/plugins/connection"
	"github.com/drover-run/drover/sdk"
)

func init() {
	sdk.Register(connection.Plugins...)
	sdk.Register(reach.Plugins...)
}
