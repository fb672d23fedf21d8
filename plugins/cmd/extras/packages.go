package main

import (
	"github.com/drover-run/drover/plugins/internal/action/apt"
	"github.com/drover-run/drover/plugins/internal/action/packages"
	"github.com/drover-run/drover/plugins/internal/action/service"
	"github.com/drover-run/drover/sdk"
)

func init() {
	sdk.Register(apt.Plugins...)
	sdk.Register(packages.Plugins...)
	sdk.Register(service.Plugins...)
}
