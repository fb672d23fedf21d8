package main

import (
	"github.com/drover-run/drover/plugins/internal/action/account"
	"github.com/drover-run/drover/plugins/internal/action/cron"
	"github.com/drover-run/drover/plugins/internal/action/iptables"
	"github.com/drover-run/drover/plugins/internal/action/kernel"
	"github.com/drover-run/drover/plugins/internal/action/keypair"
	"github.com/drover-run/drover/plugins/internal/action/knownhosts"
	"github.com/drover-run/drover/plugins/internal/action/machine"
	"github.com/drover-run/drover/plugins/internal/action/mount"
	"github.com/drover-run/drover/plugins/internal/action/ufw"
	"github.com/drover-run/drover/sdk"
)

func init() {
	sdk.Register(account.Plugins...)
	sdk.Register(cron.Plugins...)
	sdk.Register(iptables.Plugins...)
	sdk.Register(kernel.Plugins...)
	sdk.Register(keypair.Plugins...)
	sdk.Register(knownhosts.Plugins...)
	sdk.Register(machine.Plugins...)
	sdk.Register(mount.Plugins...)
	sdk.Register(ufw.Plugins...)
}
