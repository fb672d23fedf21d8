package main

import (
	"github.com/drover-run/drover/plugins/internal/connection/windows"
	"github.com/drover-run/drover/sdk"
)

func init() { sdk.Register(windows.Plugins...) }
