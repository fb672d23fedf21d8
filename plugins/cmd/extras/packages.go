package main

import (
	"github.com/drover-run/drover/plugins/action/apt"
	"github.com/drover-run/drover/plugins/action/packages"
	"github.com/drover-run/drover/plugins/action/service"
	"github.com/drover-run/drover/sdk"
)

func init() {
	sdk.Register(apt.Plugins...)
	sdk.Register(packages.Plugins...)
	sdk.Register(service.Plugins...)
}
