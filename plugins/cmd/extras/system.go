package main

import (
	"github.com/drover-run/drover/plugins/action/account"
	"github.com/drover-run/drover/plugins/action/cron"
	"github.com/drover-run/drover/plugins/action/kernel"
	"github.com/drover-run/drover/plugins/action/knownhosts"
	"github.com/drover-run/drover/plugins/action/machine"
	"github.com/drover-run/drover/plugins/action/mount"
	"github.com/drover-run/drover/sdk"
)

func init() {
	sdk.Register(account.Plugins...)
	sdk.Register(cron.Plugins...)
	sdk.Register(kernel.Plugins...)
	sdk.Register(knownhosts.Plugins...)
	sdk.Register(machine.Plugins...)
	sdk.Register(mount.Plugins...)
}
