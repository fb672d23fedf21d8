package main

import (
	"github.com/drover-run/drover/plugins/internal/action/acl"
	"github.com/drover-run/drover/plugins/internal/action/archive"
	"github.com/drover-run/drover/plugins/internal/action/git"
	"github.com/drover-run/drover/plugins/internal/action/request"
	"github.com/drover-run/drover/plugins/internal/action/rsync"
	"github.com/drover-run/drover/plugins/internal/action/unarchive"
	"github.com/drover-run/drover/plugins/internal/action/wait"
	"github.com/drover-run/drover/sdk"
)

func init() {
	sdk.Register(acl.Plugins...)
	sdk.Register(archive.Plugins...)
	sdk.Register(git.Plugins...)
	sdk.Register(request.Plugins...)
	sdk.Register(rsync.Plugins...)
	sdk.Register(unarchive.Plugins...)
	sdk.Register(wait.Plugins...)
}
