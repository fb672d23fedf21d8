package main

import (
	"github.com/drover-run/drover/plugins/internal/filter/ipaddr"
	"github.com/drover-run/drover/plugins/internal/filter/rare"
	"github.com/drover-run/drover/sdk"
)

func init() {
	sdk.Register(rare.Plugins...)
	sdk.Register(ipaddr.Plugins...)
}
