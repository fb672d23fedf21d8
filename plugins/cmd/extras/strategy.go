package main

import (
	"github.com/drover-run/drover/plugins/internal/strategy/rolling"
	"github.com/drover-run/drover/sdk"
)

func init() { sdk.Register(rolling.Plugins...) }
