package main

import (
	"github.com/drover-run/drover/plugins/internal/filter"
	"github.com/drover-run/drover/sdk"
)

func init() { sdk.Register(filter.Plugins...) }
