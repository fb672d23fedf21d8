package main

import (
	"github.com/drover-run/drover/plugins/action/command"
	"github.com/drover-run/drover/plugins/action/edit"
	"github.com/drover-run/drover/plugins/action/file"
	"github.com/drover-run/drover/plugins/action/place"
	"github.com/drover-run/drover/sdk"
)

func init() {
	sdk.Register(command.Plugins...)
	sdk.Register(edit.Plugins...)
	sdk.Register(file.Plugins...)
	sdk.Register(place.Plugins...)
}
