package main

import (
	"github.com/drover-run/drover/plugins/internal/action/setup"
	"github.com/drover-run/drover/sdk"
)

func init() { sdk.Register(setup.Plugins...) }
