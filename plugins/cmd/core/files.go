package main

import (
	"github.com/drover-run/drover/plugins/internal/action/command"
	"github.com/drover-run/drover/plugins/internal/action/edit"
	"github.com/drover-run/drover/plugins/internal/action/file"
	"github.com/drover-run/drover/plugins/internal/action/place"
	"github.com/drover-run/drover/sdk"
)

func init() {
	sdk.Register(command.Plugins...)
	sdk.Register(edit.Plugins...)
	sdk.Register(file.Plugins...)
	sdk.Register(place.Plugins...)
}
