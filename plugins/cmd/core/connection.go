package main

import (
	"github.com/drover-run/drover/plugins/internal/action/reach"
	"github.com/drover-run/drover/plugins/internal/connection"
	"github.com/drover-run/drover/sdk"
)

func init() {
	sdk.Register(connection.Plugins...)
	sdk.Register(reach.Plugins...)
}
