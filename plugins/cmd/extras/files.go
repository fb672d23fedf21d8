package main

import (
	"github.com/drover-run/drover/plugins/action/request"
	"github.com/drover-run/drover/plugins/action/unarchive"
	"github.com/drover-run/drover/plugins/action/wait"
	"github.com/drover-run/drover/sdk"
)

func init() {
	sdk.Register(request.Plugins...)
	sdk.Register(unarchive.Plugins...)
	sdk.Register(wait.Plugins...)
}
